using AsyncBench.Core.Analysis;
using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>Judges a moment at which no pool thread was blocked: did work wait all the same, and for what?</summary>
internal sealed class CpuRules(PoolHistory pool)
{
    /// <summary>To be bound by the CPU, work waits in this share of at least this many readings.</summary>
    private const double MinShareWithQueue = 0.8;
    private const int MinReadings = 4;

    /// <summary>Running threads that use this share of the cores open to them are working, not waiting.</summary>
    private const double MinShareOfCores = 0.6;

    /// <summary>
    /// A queue counts from this share of a second's work, which is a millisecond's. An async Redis client at 40,000
    /// requests a second mostly stays below it, and a handler that computes for 0.2 ms above it.
    /// </summary>
    private const double MinQueueShare = 0.001;

    private static readonly TimeSpan Margin = TimeSpan.FromSeconds(2.05);

    /// <summary>Compiling keeps the CPU full for up to 6 s of an EF application's first load, on two cores.</summary>
    private static readonly TimeSpan MaxColdStart = TimeSpan.FromSeconds(10);

    private readonly TimeSpan _warmSince = EndOfColdStart(pool.Readings);

    /// <summary>Null if the pool was fine.</summary>
    /// <param name="hasAllowedBlocker">Such a blocker explains why work waits.</param>
    public Finding? Judge(TimeSpan at, double running, bool hasAllowedBlocker)
    {
        var readings = pool.ReadingsBetween(at - Margin, at + Margin);
        var withQueue = readings.Count(HasBacklog);
        var workWaited = readings.Count >= Math.Clamp(pool.Readings.Count, 2, MinReadings)
            && withQueue >= MinShareWithQueue * readings.Count;
        if (!workWaited || at < _warmSince)
        {
            return null;
        }

        var facts = VerdictRules.FactsOf(VerdictReason.ThreadsRunning, readings, running);
        var threadsRan = running >= VerdictRules.MinThreads;
        if ((threadsRan && UsesCpu(readings, running)) || CpuLoad.IsQuotaUsedUp(facts.ThrottledShare))
        {
            return new Finding(Verdict.CpuBound, facts, at, Severity: readings.Average(reading => reading.QueueLength));
        }

        if (threadsRan && withQueue == readings.Count && !hasAllowedBlocker)
        {
            return new Finding(Verdict.Unknown, facts with { Reason = VerdictReason.UnexplainedWait }, at);
        }

        return null;
    }

    private static bool HasBacklog(PoolReading reading) =>
        reading.QueueLength > MinQueueShare * (reading.Completed ?? 0);

    /// <summary>
    /// A queue that is there from the start, and goes for good while the load lasts, is a cold start.
    /// </summary>
    private static TimeSpan EndOfColdStart(IReadOnlyList<PoolReading> readings)
    {
        var afterwards = readings.Reverse().TakeWhile(reading => !HasBacklog(reading)).ToList();
        if (afterwards is not [_, .., var first] || first.At - readings[0].At > MaxColdStart)
        {
            return TimeSpan.MinValue;
        }

        var loadLasted = afterwards.Sum(reading => reading.Completed) > readings.Average(reading => reading.Completed);
        return loadLasted ? first.At : TimeSpan.MinValue;
    }

    /// <summary>
    /// Whether the running threads had most of the cores that they could use, or the machine had none to give.
    /// </summary>
    private bool UsesCpu(List<PoolReading> readings, double running)
    {
        var usableCores = Math.Min(pool.Cores ?? running, running);
        var usedCores = readings.Average(reading => reading.CpuCores) ?? 0;
        return usedCores >= MinShareOfCores * usableCores
            || CpuLoad.IsFull(readings.Average(reading => reading.MachineCpu));
    }
}
