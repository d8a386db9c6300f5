using AsyncBench.Core.Analysis;
using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Analysis;

/// <param name="At">When it was, for a verdict on a part of the time.</param>
/// <param name="Severity">Orders findings with the same verdict.</param>
internal sealed record Finding(Verdict Verdict, VerdictFacts Facts, TimeSpan? At = null, double Severity = 0);

/// <summary>
/// Gives the verdict of the worst interval. An interval is three snapshots in a row, judged by their medians.
/// </summary>
/// <param name="isCounted">Whether a blocked thread counts against the service.</param>
/// <param name="hadWork">Whether the service is known to have had some, whatever its counters say.</param>
internal sealed class VerdictRules(PoolHistory pool, Func<BlockedThread, bool> isCounted, bool hadWork)
{
    /// <summary>A thread that was blocked, or running, in half the samples of a snapshot.</summary>
    public const double MinThreads = 0.5;

    /// <summary>With three, one odd snapshot changes no median.</summary>
    private const int IntervalSnapshots = 3;

    /// <summary>
    /// Rare blocking counts from this mean at one place, which is two snapshots of a default run's forty.
    /// </summary>
    private const double MinRareThreads = 0.05;

    /// <summary>
    /// The application's own wait counts however short it is, if one comes with this share of the pool's work items.
    /// A timer's comes with far fewer under load.
    /// </summary>
    private const double MinWaitsPerWorkItem = 0.01;

    /// <summary>The runtime raises its event once no work has been taken up for this long.</summary>
    private const double StarvationEventMs = 500;

    /// <summary>Readings come each second, so this takes in one more on each side of an interval.</summary>
    private static readonly TimeSpan ReadingMargin = TimeSpan.FromSeconds(1.05);

    private readonly CpuRules _cpuRules = new(pool);

    public Finding Decide()
    {
        if (pool.States.Count < IntervalSnapshots)
        {
            var facts = new VerdictFacts(VerdictReason.TooLittleData) { CounterReadings = pool.Readings.Count };
            return new Finding(Verdict.Unknown, facts);
        }

        List<Finding?> findings = [];
        for (var first = 0; first + IntervalSnapshots <= pool.States.Count; first++)
        {
            findings.Add(JudgeInterval([.. pool.States.Skip(first).Take(IntervalSnapshots)]));
        }

        findings.AddRange(pool.Sites.Select(FindRareBlocking));
        return findings.OfType<Finding>().MaxBy(finding => (finding.Verdict, finding.Severity)) ?? JudgeUntroubled();
    }

    /// <summary>Null for an interval in which the pool was fine.</summary>
    private Finding? JudgeInterval(PoolState[] interval)
    {
        var blocked = Median(interval, state => state.Blocked.Where(isCounted).Sum(thread => thread.Weight));
        var running = Median(interval, state => state.RunningThreads);
        if (blocked >= MinThreads)
        {
            return JudgeBlocked(interval, blocked, running);
        }

        var hasAllowedBlocker = interval.Any(state => !state.Blocked.All(isCounted));
        return _cpuRules.Judge(interval[1].At, running, hasAllowedBlocker);
    }

    private Finding JudgeBlocked(PoolState[] interval, double blocked, double running)
    {
        var readings = pool.ReadingsBetween(interval[0].At - ReadingMargin, interval[^1].At + ReadingMargin);
        var runtimeSaidSo = pool.StarvationEvents.Any(at => at >= interval[0].At && at <= interval[^1].At);
        var waitMs = Math.Max(PoolWait.Milliseconds(readings, pool.Readings), runtimeSaidSo ? StarvationEventMs : 0);
        var facts = FactsOf(VerdictReason.ThreadsBlocked, readings, running) with
        {
            BlockedThreads = Math.Round(blocked, 2),
            PoolWaitMs = readings.Count > 0 || runtimeSaidSo ? waitMs : null,
        };
        var withQueue = readings.Count(reading => reading.QueueLength > 0);
        var workWaited = withQueue >= 2 && 2 * withQueue > readings.Count && waitMs >= PoolWait.HarmfulMs;
        var isStarved = (workWaited || runtimeSaidSo)
            && blocked >= running
            && !CpuLoad.IsQuotaUsedUp(facts.ThrottledShare);
        return isStarved
            ? new Finding(Verdict.Starved, facts, interval[1].At, Severity: waitMs)
            : new Finding(Verdict.Blocking, facts, interval[1].At, Severity: blocked);
    }

    private Finding? FindRareBlocking(BlockedSite site)
    {
        var times = site.Times.Where(time => isCounted(time.Thread)).ToList();
        if (times.Count == 0)
        {
            return null;
        }

        var meanThreads = times.Sum(time => time.Seconds) / pool.States.Sum(state => state.Seconds);
        var addsUp = meanThreads >= MinRareThreads && (site.Snapshots >= IntervalSnapshots || site.KeepsWaiting);
        var comesWithLoad = site.KeepsWaiting
            && pool.Readings.Count > 1
            && times[0].Thread.Stack.Waiter?.Owner == Owner.Application
            && times.Count >= MinWaitsPerWorkItem * pool.Readings.Sum(reading => reading.Completed);
        if (!addsUp && !comesWithLoad)
        {
            return null;
        }

        var facts = new VerdictFacts(VerdictReason.RareBlocking)
        {
            BlockedThreads = Math.Round(meanThreads, 3),
            BlockedSnapshots = site.Snapshots,
            RecordedWaits = times[0].IsRecorded ? times.Count : null,
        };
        return new Finding(Verdict.Blocking, facts, times[0].Range.From, Severity: Math.Min(meanThreads, MinThreads));
    }

    /// <summary>A pool that showed no trouble is fine only if the service had work to do.</summary>
    private Finding JudgeUntroubled()
    {
        var seconds = pool.States.Sum(state => state.Seconds);
        var completed = pool.Readings.Count > 1 ? pool.Readings.Sum(reading => reading.Completed) : null;

        // An idle server's own timers finish about one work item a second.
        if (hadWork || completed >= Math.Max(10, 2 * seconds))
        {
            var facts = new VerdictFacts(VerdictReason.NoTrouble)
            {
                PeakThreads = pool.Readings.Max(reading => (int?)reading.Threads),
                BlockedSnapshots = pool.States.Count(state => state.Blocked.Any(isCounted)),
            };
            return new Finding(Verdict.NotStarved, facts);
        }

        var idle = new VerdictFacts(VerdictReason.NoWork)
        {
            CompletedWorkItems = completed,
            Seconds = Math.Round(seconds, 3),
        };
        return OwnThreads.AreBusy(pool.Snapshots)
            ? new Finding(Verdict.NotStarved, idle with { Reason = VerdictReason.WorksOnOwnThreads })
            : new Finding(Verdict.Unknown, idle);
    }

    private static double Median(PoolState[] interval, Func<PoolState, double> read) =>
        interval.Select(read).Order().ElementAt(interval.Length / 2);

    public static VerdictFacts FactsOf(VerdictReason reason, List<PoolReading> readings, double running) =>
        new(reason)
        {
            RunningThreads = Math.Round(running, 2),
            PeakQueueLength = readings.Max(reading => (long?)reading.QueueLength),
            CpuCores = readings.Average(reading => reading.CpuCores) is { } cores ? Math.Round(cores, 2) : null,
            ThrottledShare = readings.Average(reading => reading.Throttled),
        };
}
