using System.Collections.Concurrent;
using System.IO.Enumeration;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>The patterns of <c>--allow</c>.</summary>
internal sealed class AllowList(IReadOnlyList<string> patterns)
{
    private readonly ConcurrentDictionary<CallStack, bool> _known = [];

    public bool Covers(Blocked blocked) =>
        _known.GetOrAdd(blocked.Seen.Stack, Matches)
        || (blocked.Holder is { } holder && _known.GetOrAdd(holder.Stack, Matches));

    /// <summary>Only a blocker's own names count: a pattern for a middleware must not exempt all below it.</summary>
    private bool Matches(CallStack stack)
    {
        var library = stack.Waiter?.Owner == Owner.Application ? null : stack.Waiter?.Assembly;
        string?[] names = [stack.Wait.Name, stack.Waiter?.Name, library, stack.Nearest?.Name];
        return names
            .OfType<string>()
            .Any(name => patterns.Any(pattern => FileSystemName.MatchesSimpleExpression($"*{pattern}*", name)));
    }
}
