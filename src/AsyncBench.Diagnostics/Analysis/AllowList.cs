using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>The patterns of <c>--allow</c>, and the entries of <c>--allow-file</c>.</summary>
/// <param name="loadRoutes">The routes of AsyncBench's own load, for a thread whose route no event shows.</param>
internal sealed class AllowList(IReadOnlyList<string> items, ColdStacks coldStacks, IReadOnlyList<string> loadRoutes)
{
    private readonly Dictionary<(CallStack Stack, string? Route), List<string>> _matches = [];

    /// <summary>The items that have covered no thread so far.</summary>
    public List<string> Unused => [.. items.Except(_matches.Values.SelectMany(matches => matches))];

    public bool Covers(BlockedThread thread) =>
        Covers(thread.Thread) || thread.Holders.Any(holder => Covers(holder.Thread));

    private bool Covers(ThreadStack thread)
    {
        if (!_matches.TryGetValue((thread.Stack, thread.Route), out var matches))
        {
            CallStack[] stacks = [thread.Stack, coldStacks.RestoreFrames(thread.Stack)];
            var routes = thread.Route is null ? loadRoutes : [thread.Route];
            matches = [.. items.Where(item => stacks.Any(stack => Matches(item, stack, routes)))];
            _matches[(thread.Stack, thread.Route)] = matches;
        }

        return matches.Count > 0;
    }

    /// <summary>Only a blocker's own names count: allowing a middleware must not allow all that it calls.</summary>
    private static bool Matches(string item, CallStack stack, IReadOnlyList<string> routes)
    {
        var method = stack.NearestApplicationFrame is { IsNameless: false } frame ? frame.Name : null;
        if (AllowEntry.Parse(item) is { } entry)
        {
            return entry.Covers(method, stack.Library ?? stack.Wait.Name, routes);
        }

        string?[] names = [stack.Wait.Name, stack.Waiter?.Name, stack.Library, method];
        return names.OfType<string>().Any(name => NamePattern.Matches(item, name));
    }
}
