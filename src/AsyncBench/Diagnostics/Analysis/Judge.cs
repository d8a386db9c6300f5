using AsyncBench.Core.Output;
using AsyncBench.Core.Probes;
using AsyncBench.Core.Results;

namespace AsyncBench.Diagnostics.Analysis;

/// <param name="At">The middle of the interval, on the <c>Clock</c>.</param>
/// <param name="Severity">Orders intervals with the same verdict.</param>
internal sealed record Judgement(Verdict Verdict, string Evidence, TimeSpan? At = null, double Severity = 0);

/// <summary>
/// Gives the verdict of the worst interval. An interval is three snapshots in a row, judged by the middle value of each
/// figure.
/// </summary>
/// <param name="counts">Whether a blocked thread is held against the service.</param>
internal sealed class Judge(PoolView pool, int? cores, Func<Blocked, bool> counts)
{
    /// <summary>Blocked pool threads from which an interval is <c>blocking</c>.</summary>
    private const double Threshold = 0.5;

    /// <summary>Rare blocking counts too, from this mean at one place over the whole time.</summary>
    private const double RareThreshold = 0.05;

    private const int IntervalSnapshots = 3;

    /// <summary>Readings come twice a second, so this takes in one more on each side of an interval.</summary>
    private const double ReadingMarginSeconds = 0.55;

    /// <summary>A cold start keeps the CPU busy for a second or two. To be bound by it, work waits longer.</summary>
    private const double CpuMarginSeconds = 1.5;

    public Judgement Decide(IReadOnlyList<PoolReading> readings)
    {
        var states = pool.States;
        if (states.Count < IntervalSnapshots || readings.Count < 2)
        {
            var data = $"{Text.Count(states.Count, "readable snapshot")} and {Text.Count(readings.Count, "reading")}";
            return new(Verdict.Unknown, $"There is too little data: {data} of the counters.");
        }

        var intervals = Enumerable
            .Range(0, states.Count - IntervalSnapshots + 1)
            .Select(start => JudgeInterval([.. states.Skip(start).Take(IntervalSnapshots)]));
        var worst = intervals.Append(JudgeRare()).OfType<Judgement>().MaxBy(one => (one.Verdict, one.Severity));
        return worst ?? JudgeCalm(readings);
    }

    /// <summary>Null for an interval in which the pool was fine.</summary>
    private Judgement? JudgeInterval(PoolState[] states)
    {
        var blocked = Middle(states, state => state.Blocked.Where(counts).Sum(thread => thread.Seen.Weight));
        var running = Middle(states, state => state.Running);
        return blocked >= Threshold ? JudgeBlocked(states, blocked, running) : JudgeUnblocked(states, running);
    }

    private Judgement JudgeBlocked(PoolState[] states, double blocked, double running)
    {
        var readings = pool.ReadingsAround(states[0].At, states[^1].At, ReadingMarginSeconds);
        var queued = readings.Count(reading => reading.Queue > 0);
        var isStarved = queued >= 2 && queued * 2 > readings.Count && blocked >= running && !IsQuotaSpent(readings);
        var threads = Text.Count(Math.Round(blocked, MidpointRounding.AwayFromZero), "pool thread");
        var evidence = $"{threads} blocked and {Text.Count(running)} running, {Describe(readings)}.";
        return new(isStarved ? Verdict.Starved : Verdict.Blocking, evidence, states[1].At, blocked);
    }

    private Judgement? JudgeUnblocked(PoolState[] states, double running)
    {
        var at = states[1].At;
        var readings = pool.ReadingsAround(at, at, CpuMarginSeconds);
        var queued = readings.Count(reading => reading.Queue > 0);
        if (readings.Count < 4 || queued < 0.8 * readings.Count)
        {
            return null;
        }

        var usesCpu =
            readings.Average(reading => reading.CpuCores) >= 0.6 * Math.Min(cores ?? running, running)
            || readings.Average(reading => reading.MachineCpu) >= Ramp.FullCpu;
        if ((running >= Threshold && usesCpu) || IsQuotaSpent(readings))
        {
            var threads = Text.Count(Math.Round(running), "pool thread");
            var evidence = $"{threads} running and none blocked, {Describe(readings)}.";
            return new(Verdict.CpuBound, evidence, at, readings.Average(reading => reading.Queue));
        }

        var hasAllowedBlocker = states.Any(state => !state.Blocked.All(counts));
        return running >= Threshold && queued == readings.Count && !hasAllowedBlocker
            ? new(Verdict.Unknown, $"Work waited for threads that neither blocked nor ran, {Describe(readings)}.", at)
            : null;
    }

    private Judgement? JudgeRare()
    {
        var total = pool.States.Sum(state => state.Seconds);
        var places =
            from state in pool.States
            from thread in state.Blocked
            where counts(thread)
            group (State: state, thread.Seen.Weight) by thread.Seen.Stack.Site into place
            let mean = place.Sum(seen => seen.Weight * seen.State.Seconds) / total
            let snapshots = place.DistinctBy(seen => seen.State.At).Count()
            where mean >= RareThreshold && snapshots >= IntervalSnapshots
            let evidence = $"A pool thread was blocked at one place in {snapshots} of {pool.States.Count} snapshots, "
                + $"{Text.Number(mean)} threads on average."
            select new Judgement(Verdict.Blocking, evidence, place.First().State.At);
        return places.FirstOrDefault();
    }

    /// <summary>A pool that showed no trouble is fine only if it had work to do.</summary>
    private Judgement JudgeCalm(IReadOnlyList<PoolReading> readings)
    {
        var seconds = (readings[^1].At - readings[0].At).TotalSeconds;
        var completed = readings.Sum(reading => reading.Completed);
        if (completed < Math.Max(10, 2 * seconds))
        {
            var work = $"its pool finished {Text.Count(completed, "item")} in {Text.Seconds(seconds)}";
            return new(Verdict.Unknown, $"The service did next to no work: {work}. Watch it under load.");
        }

        var threads = Text.Count(readings.Max(reading => reading.Threads), "pool thread");
        var sightings = pool.States.Count(state => state.Blocked.Any(counts));
        var blocked =
            sightings == 0
                ? $"None was blocked in any of {pool.States.Count} snapshots."
                : $"One was blocked in {sightings} of {pool.States.Count} snapshots, which is under the threshold.";
        return new(Verdict.NotStarved, $"Work never waited for long, on at most {threads}. {blocked}");
    }

    private static double Middle(PoolState[] states, Func<PoolState, double> read) =>
        states.Select(read).Order().ElementAt(states.Length / 2);

    private static bool IsQuotaSpent(List<PoolReading> readings) =>
        readings.Average(reading => reading.Throttled) >= CpuQuota.Spent;

    private string Describe(List<PoolReading> readings)
    {
        var queue = Text.Count(readings.Max(reading => (long?)reading.Queue));
        var cpu = Text.Number(readings.Average(reading => reading.CpuCores) is { } mean ? Math.Round(mean, 2) : null);
        var throttled = Text.Percent(readings.Average(reading => reading.Throttled));
        var quota = IsQuotaSpent(readings) ? $"; the CPU quota was spent {throttled} of the time" : "";
        return $"with up to {queue} work items waiting and {cpu} of {Text.Count(cores)} cores in use{quota}";
    }
}
