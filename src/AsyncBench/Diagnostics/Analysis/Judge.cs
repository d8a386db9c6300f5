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
internal sealed class Judge(PoolView pool, int? cores, Func<Blocked, bool> counts)
{
    /// <summary>Blocked pool threads from which an interval is <c>blocking</c>.</summary>
    private const double Threshold = 0.5;

    /// <summary>
    /// Rare blocking counts too, from this mean over the whole time at one place, if it was seen in three snapshots.
    /// </summary>
    private const double RareThreshold = 0.05;

    private const int IntervalSnapshots = 3;

    /// <summary>
    /// A cold start keeps the CPU busy for a second or two. Work has to wait for longer than that to be bound by it.
    /// </summary>
    private const double CpuMarginSeconds = 1.5;

    public Judgement Decide(IReadOnlyList<PoolReading> readings)
    {
        var states = pool.States;
        if (states.Count < IntervalSnapshots || readings.Count < 2)
        {
            return new(
                Verdict.Unknown,
                $"There is too little data: {Text.Count(states.Count, "readable snapshot")} of the stacks and "
                    + $"{Text.Count(readings.Count, "reading")} of the counters."
            );
        }

        var intervals = Enumerable
            .Range(0, states.Count - IntervalSnapshots + 1)
            .Select(start => JudgeInterval([.. states.Skip(start).Take(IntervalSnapshots)]))
            .Append(JudgeRare())
            .ToList();
        if (intervals.OfType<Judgement>().MaxBy(interval => (interval.Verdict, interval.Severity)) is { } worst)
        {
            return worst;
        }

        var (seconds, completed) = (
            (readings[^1].At - readings[0].At).TotalSeconds,
            readings.Sum(reading => reading.Completed)
        );
        var sightings = states.Count(state => state.Blocked.Any(counts));
        return completed < Math.Max(10, 2 * seconds)
            ? new(
                Verdict.Unknown,
                $"The service did next to no work: its pool finished {Text.Count(completed, "item")} in "
                    + $"{Text.Seconds(seconds)}. Watch it under load."
            )
            : new(
                Verdict.NotStarved,
                "Work never waited for long, on at most "
                    + $"{Text.Count(readings.Max(reading => reading.Threads), "pool thread")}. "
                    + (
                        sightings == 0
                            ? $"None was blocked in any of {states.Count} snapshots."
                            : $"One was blocked in {sightings} of {states.Count} snapshots, "
                                + "which is under the threshold."
                    )
            );
    }

    /// <summary>Null for an interval in which the pool was fine.</summary>
    private Judgement? JudgeInterval(PoolState[] states)
    {
        var at = states[1].At;
        var blocked = Middle(states, state => state.Blocked.Where(counts).Sum(thread => thread.Seen.Weight));
        var running = Middle(states, state => state.Running);
        if (blocked >= Threshold)
        {
            var near = pool.ReadingsAround(states[0].At, states[^1].At, marginSeconds: 0.55);
            var workWaits =
                near.Count(reading => reading.Queue > 0) is >= 2 and var waiting && waiting * 2 > near.Count;
            var isStarved =
                workWaits && blocked >= running && !(near.Average(reading => reading.Throttled) >= CpuQuota.Spent);
            var threads =
                $"{Text.Count(Math.Round(blocked, MidpointRounding.AwayFromZero), "pool thread")} blocked and "
                + $"{Text.Count(running)} running";
            return new(isStarved ? Verdict.Starved : Verdict.Blocking, $"{threads}, {Describe(near)}.", at, blocked);
        }

        var around = pool.ReadingsAround(at, at, CpuMarginSeconds);
        if (around.Count < 4 || around.Count(reading => reading.Queue > 0) < 0.8 * around.Count)
        {
            return null;
        }

        var cpu = around.Average(reading => reading.CpuCores);
        var isBusy =
            running >= Threshold
            && (
                cpu >= 0.6 * Math.Min(cores ?? running, running)
                || around.Average(reading => reading.MachineCpu) >= Ramp.FullCpu
            );
        return isBusy || around.Average(reading => reading.Throttled) >= CpuQuota.Spent
                ? new(
                    Verdict.CpuBound,
                    $"{Text.Count(Math.Round(running), "pool thread")} running and none blocked, {Describe(around)}.",
                    at,
                    around.Average(reading => reading.Queue)
                )
            : running >= Threshold
            && around.TrueForAll(reading => reading.Queue > 0)
            && !states.Any(state => state.Blocked.Any(thread => !counts(thread)))
                ? new(
                    Verdict.Unknown,
                    "Work waited, but the pool's threads were neither seen to block nor using the CPU: "
                        + $"{Describe(around)}.",
                    at
                )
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
            select new Judgement(
                Verdict.Blocking,
                $"A pool thread was blocked at one place in {snapshots} of {pool.States.Count} snapshots, "
                    + $"{Text.Number(mean)} threads on average.",
                place.First().State.At
            );
        return places.FirstOrDefault();
    }

    private static double Middle(PoolState[] states, Func<PoolState, double> read) =>
        states.Select(read).Order().ElementAt(states.Length / 2);

    private string Describe(List<PoolReading> readings) =>
        $"with up to {Text.Count(readings.Max(reading => (long?)reading.Queue))} work items waiting and "
        + $"{Text.Number(readings.Average(reading => reading.CpuCores) is { } cpu ? Math.Round(cpu, 2) : null)} "
        + $"of {Text.Count(cores)} cores in use"
        + (
            readings.Average(reading => reading.Throttled) is >= CpuQuota.Spent and var share
                ? $"; the CPU quota was spent {Text.Percent(share)} of the time"
                : ""
        );
}
