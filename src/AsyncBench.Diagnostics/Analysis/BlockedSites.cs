using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>A span in which a pool thread was blocked: a recorded wait, or what one snapshot stands for.</summary>
internal sealed record BlockedTime(BlockedThread Thread, TimeRange Range, bool IsRecorded)
{
    /// <summary>For a run of the profiler's samples.</summary>
    public Sampling? Sampling { get; init; }

    public double Seconds => Thread.Weight * Range.Seconds;

    public static BlockedTime Of(RecordedWait wait)
    {
        var thread = new ThreadStack(wait.ThreadId, wait.Stack, Weight: 1, Facts: default) { Route = wait.Route };
        return new BlockedTime(new BlockedThread(thread, Holders: []), wait.Range, wait.Sampling is null)
        {
            Sampling = wait.Sampling,
        };
    }
}

/// <summary>The blocked time at one place.</summary>
/// <param name="Snapshots">In how many a thread was blocked there.</param>
/// <param name="KeepsWaiting">Whether the runtime recorded waits there again and again.</param>
internal sealed record BlockedSite(IReadOnlyList<BlockedTime> Times, int Snapshots, bool KeepsWaiting);

/// <summary>
/// Measures each place's blocked time by the runtime's wait events where they cover it, and by the snapshots elsewhere.
/// </summary>
internal static class BlockedSites
{
    /// <summary>A cold start has many waits too, but within a second or two.</summary>
    private const int MinWaits = 20;
    private const int MinSecondsWithWaits = 3;

    /// <summary>Events miss a wait's spinning, and a wait from before the attach. Less is chance in sampling.</summary>
    private const double MinShareOfSampledTime = 0.5;

    /// <param name="waits">Those of pool threads.</param>
    public static List<BlockedSite> Measure(IReadOnlyList<PoolState> states, IEnumerable<BlockedTime> waits)
    {
        var recorded = waits.ToLookup(wait => wait.Thread.Site);
        var sampled = states
            .SelectMany(state => state.Blocked, (state, thread) => new BlockedTime(thread, state.Range, false))
            .ToLookup(time => time.Thread.Site);
        return sampled.Select(site => site.Key)
            .Union(recorded.Where(KeepsWaiting).Select(site => site.Key))
            .Select(site => Measure([.. sampled[site]], [.. recorded[site]]))
            .ToList();
    }

    private static BlockedSite Measure(List<BlockedTime> sampled, List<BlockedTime> recorded)
    {
        // Only snapshots show a lock's holder.
        var isCovered = !sampled.Exists(time => time.Thread.Holder is not null)
            && recorded.Sum(time => time.Seconds) > MinShareOfSampledTime * sampled.Sum(time => time.Seconds);
        var snapshots = sampled.DistinctBy(time => time.Range).Count();
        return new BlockedSite(isCovered ? recorded : sampled, snapshots, isCovered && KeepsWaiting(recorded));
    }

    private static bool KeepsWaiting(IEnumerable<BlockedTime> waits)
    {
        var certain = waits.Where(wait => wait.Thread.Stack.Wait.Proof == WaitProof.Certain).ToList();
        return certain.Count >= MinWaits
            && certain.DistinctBy(wait => Math.Floor(wait.Range.From.TotalSeconds)).Count() >= MinSecondsWithWaits;
    }
}
