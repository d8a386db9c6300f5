using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>
/// From a recording to a diagnosis. It does no I/O, so a saved recording gives the same one as a live process.
/// </summary>
public static class StarvationAnalyzer
{
    /// <param name="allowed">The patterns of <c>--allow</c>.</param>
    public static Diagnosis Analyze(Recording recording, TimeRange range, IReadOnlyList<string> allowed)
    {
        var span = recording.Within(range);
        var pool = new PoolHistory(span);
        var finding = Decide(isCounted: _ => true);
        var diagnosis = new Diagnosis
        {
            Verdict = finding.Verdict,
            Facts = finding.Facts,
            AtSeconds = finding.At is { } at ? Math.Round(Math.Max(0, at.TotalSeconds), 1) : null,
            PoolWaitMs = finding.Facts.PoolWaitMs,
            Deadlocks = span.IsOfSingleMoments ? Deadlocks.FindInLast(pool.Snapshots) : Deadlocks.Find(pool.Snapshots),
            Busy = finding.Verdict == Verdict.CpuBound ? BusyMethods.Rank(pool.States) : [],
            Parked = [.. pool.Parked.Select(DescribeParked)],
            Process = recording.Process,
            Snapshots = pool.States.Count,
        };
        if (finding.Verdict < Verdict.Blocking)
        {
            return diagnosis with { Clues = Clues.Find(span) };
        }

        var times = pool.Sites.SelectMany(site => site.Times).ToList();
        var coldStacks = new ColdStacks(times.Select(time => time.Thread.Stack).ToHashSet());
        var loadRoutes = span.Traffic.Where(traffic => traffic.IsOwnLoad).Select(traffic => traffic.Route);
        var allowList = new AllowList(allowed, coldStacks, [.. loadRoutes]);
        var blockers = new Blockers(allowList, coldStacks)
        {
            Traffic = span.Traffic,
            Backlog = finding.Verdict == Verdict.Starved ? finding.Facts.PeakQueueLength ?? 0 : 0,
            IsPoolThread = pool.IsPoolThread,
        };
        var hasAllowed = times.Exists(time => allowList.Covers(time.Thread));
        return diagnosis with
        {
            Blockers = blockers.Rank(times),
            VerdictWithoutAllowed = hasAllowed ? Decide(thread => !allowList.Covers(thread)).Verdict : null,
        };

        // What did arrive can prove blocking, but not its absence.
        Finding Decide(Func<BlockedThread, bool> isCounted)
        {
            if (pool.States.Count == 0 && span.Process.Runtime == WatchedProcess.NativeAot)
            {
                return new Finding(Verdict.Unknown, new VerdictFacts(VerdictReason.NativeAot));
            }

            var hadWork = span.ShowsWork || span.Traffic.Any(traffic => traffic.Requests > 0);
            var found = span.IsOfSingleMoments
                ? MomentRules.Decide(pool, isCounted)
                : new VerdictRules(pool, isCounted, hadWork).Decide();
            return recording.HasLostEvents && found.Verdict is Verdict.NotStarved or Verdict.CpuBound
                ? new Finding(Verdict.Unknown, new VerdictFacts(VerdictReason.LostEvents))
                : found;
        }
    }

    private static ParkedThread DescribeParked(CallStack stack) =>
        new(stack.NamingFrame?.Name, stack.Wait.Name);
}
