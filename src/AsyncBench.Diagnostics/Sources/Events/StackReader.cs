using System.Collections.Concurrent;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Etlx;

namespace AsyncBench.Diagnostics.Sources.Events;

/// <summary>Reads the stacks of one trace's events, as addresses from the leaf outwards.</summary>
/// <param name="known">Each stack is kept once, however many threads and traces have it.</param>
internal sealed class StackReader(TraceLog log, ConcurrentDictionary<ulong[], ulong[]> known)
{
    private readonly Dictionary<CallStackIndex, ulong[]> _stacks = [];

    /// <summary>Null for an event without one.</summary>
    public ulong[]? StackOf(TraceEvent data)
    {
        var leaf = data.CallStackIndex();
        if (leaf == CallStackIndex.Invalid)
        {
            return null;
        }

        if (!_stacks.TryGetValue(leaf, out var stack))
        {
            stack = Read(leaf);
            _stacks[leaf] = stack;
        }

        return stack;
    }

    private ulong[] Read(CallStackIndex leaf)
    {
        List<ulong> addresses = [];
        for (var index = leaf; index != CallStackIndex.Invalid; index = log.CallStacks.Caller(index))
        {
            addresses.Add(log.CodeAddresses.Address(log.CallStacks.CodeAddressIndex(index)));
        }

        ulong[] stack = [.. addresses];
        return known.GetOrAdd(stack, stack);
    }
}
