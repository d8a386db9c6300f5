using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;
using AsyncBench.Sizing;

namespace AsyncBench.Diagnosing;

/// <summary>The minimum of threads that carries a load until its blockers are fixed.</summary>
internal static class Stopgap
{
    /// <summary>Null where nothing blocks, or where more threads would only wait at the same place.</summary>
    /// <param name="diagnosis">Of the span in which the phases ran.</param>
    /// <param name="phases">Those that ran at once; none if the service was only watched.</param>
    public static int? MinThreads(Diagnosis diagnosis, IReadOnlyList<Phase> phases)
    {
        var bottlenecks = diagnosis.Blockers.Where(blocker => blocker.IsBottleneck).Sum(blocker => blocker.Share);
        if (diagnosis is not { Facts.BlockedThreads: { } blocked, Process.Cores: { } cores, Deadlocks: [] }
            || bottlenecks >= 0.5)
        {
            return null;
        }

        if (diagnosis.Verdict != Verdict.Starved)
        {
            return Workload.MinThreadsFor(blocked, cores);
        }

        // Starved, the pool shows fewer blocked threads than the load would hold.
        var blockedSeconds = diagnosis.Blockers.Sum(blocker => blocker.BlockedMsPerRequest) / 1000;
        var demand = phases.Count == 0
            ? blocked + diagnosis.Facts.PeakQueueLength
            : phases.Sum(phase => ThreadsHeldBy(phase, blockedSeconds ?? 0));
        return demand > 0 ? Workload.MinThreadsFor(Math.Max(demand.Value, 1), cores) : null;
    }

    /// <param name="blockedSeconds">For each request; 0 if no request ended.</param>
    private static double ThreadsHeldBy(Phase phase, double blockedSeconds)
    {
        if (phase.Rate is { } rate)
        {
            return Math.Min(rate * blockedSeconds, phase.MaxWorkers);
        }

        // What else a request waits for is hidden by the starvation, so workers may hold fewer.
        var thinkSeconds = phase.Think?.Mean.TotalSeconds ?? 0;
        return phase.MaxWorkers * (blockedSeconds > 0 ? blockedSeconds / (blockedSeconds + thinkSeconds) : 1);
    }
}
