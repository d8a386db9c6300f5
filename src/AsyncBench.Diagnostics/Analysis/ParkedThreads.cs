using AsyncBench.Diagnostics.Recordings;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>
/// Finds lone pool threads that wait whatever the load, such as a listener or a library's housekeeping.
/// </summary>
internal static class ParkedThreads
{
    /// <summary>A library's loop wakes now and then, and may go on on another thread.</summary>
    private const double MinShareOfSnapshots = 0.8;

    public static List<ThreadStack> Find(List<PoolState> states) =>
        states
            .SelectMany(state => state.Blocked, (state, blocked) => new Seen(state.At, blocked.Thread))
            .GroupBy(seen => seen.Thread.Stack.Site)
            .Select(site => site.ToList())
            .Where(site => IsParked(site, states))
            .Select(site => site[0].Thread)
            .ToList();

    private static bool IsParked(List<Seen> site, List<PoolState> states)
    {
        var bySnapshot = site.GroupBy(seen => seen.At, seen => seen.Thread.Weight).ToList();
        var isRequest = site.Exists(seen => seen.Thread.Stack.IsStartOfRequest);
        if (isRequest || bySnapshot.Count < 2 || bySnapshot.Exists(weights => weights.Sum() > 1.01))
        {
            return false;
        }

        // A handler that blocks under a load of one worker is alone too, but was not there before the load.
        if (site.Exists(seen => seen.Thread.Stack.NearestApplicationFrame is not null))
        {
            return bySnapshot.Count == states.Count && site.DistinctBy(seen => seen.Thread.ThreadId).Count() == 1;
        }

        var snapshotsMeanwhile = states.Count(state => state.At >= site[0].At && state.At <= site[^1].At);
        return bySnapshot.Count >= MinShareOfSnapshots * snapshotsMeanwhile;
    }

    private sealed record Seen(TimeSpan At, ThreadStack Thread);
}
