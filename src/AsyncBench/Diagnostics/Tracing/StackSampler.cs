using System.Diagnostics.Tracing;
using System.Runtime.InteropServices;
using AsyncBench.Common.Timing;
using AsyncBench.Diagnostics.Attaching;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Tracing.Etlx;
using Microsoft.Diagnostics.Tracing.EventPipe;

namespace AsyncBench.Diagnostics.Tracing;

/// <summary>
/// One burst's stacks, as addresses from the leaf outwards. Names come later, from <see cref="Symbols"/>.
/// </summary>
internal sealed record RawSnapshot(TimeSpan At, IReadOnlyList<RawSighting> Sightings);

/// <param name="Weight">The share of the burst's samples in which the thread had this stack.</param>
internal readonly record struct RawSighting(int Thread, ulong[] Stack, float Weight, ThreadFacts Facts);

/// <summary>
/// Takes every thread's stack, in short bursts: while it is on, the sample profiler stops the process each millisecond.
/// </summary>
internal sealed class StackSampler(Attachment process)
{
    private static readonly EventPipeProvider Profiler = new(
        SampleProfilerTraceEventParser.ProviderName,
        EventLevel.Informational
    );
    private static readonly TimeSpan Burst = TimeSpan.FromMilliseconds(2);

    /// <summary>Each stack is kept once, however many threads and bursts have it.</summary>
    private readonly HashSet<ulong[]> _stacks = new(
        EqualityComparer<ulong[]>.Create((a, b) => a.AsSpan().SequenceEqual(b), Hash)
    );

    /// <exception cref="PipeException">The process did not answer.</exception>
    public RawSnapshot Take(CancellationToken cancellation)
    {
        List<(int Thread, ulong[] Stack)> samples = [];
        var before = ThreadFacts.Read(process.LocalId);
        var at = Clock.Now;
        Pipe.Trace(process.Client, Profiler, Burst, trace => samples = Read(trace), cancellation);
        var after = ThreadFacts.Read(process.LocalId);

        var rounds = samples.CountBy(sample => sample.Thread).Select(thread => thread.Value).DefaultIfEmpty().Max();
        return new RawSnapshot(
            at,
            [
                .. samples
                    .CountBy(sample => sample)
                    .Select(seen => new RawSighting(
                        seen.Key.Thread,
                        seen.Key.Stack,
                        (float)seen.Value / rounds,
                        before.GetValueOrDefault(seen.Key.Thread).And(after.GetValueOrDefault(seen.Key.Thread))
                    )),
            ]
        );
    }

    private List<(int Thread, ulong[] Stack)> Read(EventPipeSession trace)
    {
        List<(int, ulong[])> samples = [];
        var known = new Dictionary<CallStackIndex, ulong[]>();
        using var events = TraceLog.CreateFromEventPipeSession(trace);
        new SampleProfilerTraceEventParser(events).ThreadSample += sample =>
        {
            if (sample.CallStackIndex() is var index and not CallStackIndex.Invalid)
            {
                samples.Add(
                    (
                        sample.ThreadID,
                        known.TryGetValue(index, out var stack) ? stack : known[index] = Keep(events.TraceLog, index)
                    )
                );
            }
        };
        events.Process();
        return samples;
    }

    private ulong[] Keep(TraceLog log, CallStackIndex index)
    {
        List<ulong> addresses = [];
        for (; index != CallStackIndex.Invalid; index = log.CallStacks.Caller(index))
        {
            addresses.Add(log.CodeAddresses.Address(log.CallStacks.CodeAddressIndex(index)));
        }

        ulong[] stack = [.. addresses];
        lock (_stacks)
        {
            return _stacks.Add(stack) || !_stacks.TryGetValue(stack, out var kept) ? stack : kept;
        }
    }

    private static int Hash(ulong[] stack)
    {
        var hash = new HashCode();
        hash.AddBytes(MemoryMarshal.AsBytes(stack.AsSpan()));
        return hash.ToHashCode();
    }
}
