using AsyncBench.Core.Results;

namespace AsyncBench.Sizing;

/// <summary>Reads from a phase's samples when the server was behind its arrivals.</summary>
internal static class CatchUp
{
    /// <summary>
    /// A starved server answers in spurts, so it has caught up only after this long without a long wait.
    /// </summary>
    private const double CalmSeconds = 5;

    public static SizingRun Of(PhaseResult phase, Workload workload)
    {
        var requestMs = workload.RequestTime.TotalMilliseconds;
        var longestMs = requestMs + workload.AllowedWait.TotalMilliseconds;

        // A slow request was waiting from when it was due until it ended. Stretches close to each other are one spell.
        List<(double From, double To)> spells = [];
        foreach (
            var (from, to) in phase
                .Samples.Where(sample => sample.MaxMs > longestMs)
                .Select(sample => (sample.Seconds - (sample.MaxMs.GetValueOrDefault() / 1000), sample.Seconds))
                .Order()
        )
        {
            if (spells is [.., var last] && from - last.To < CalmSeconds)
            {
                spells[^1] = (last.From, Math.Max(last.To, to));
            }
            else
            {
                spells.Add((from, to));
            }
        }

        // A spell that lasts into the drain was ended by the load's end, not by the pool.
        var loadEnds = phase.Samples.LastOrDefault(sample => !sample.Draining)?.Seconds ?? 0;
        return new SizingRun(
            phase.Name,
            phase.Server?.MinThreads,
            CatchUpSeconds: spells is [var first, ..] ? (first.To < loadEnds ? first.To : null)
                : phase.LatencyMs.Max is null ? null
                : 0,
            phase.LatencyMs.Max,
            WorstWaitMs: phase.LatencyMs.Max is { } worst ? Math.Round(Math.Max(0, worst - requestMs), 3) : null,
            Relapses: Math.Max(0, spells.Count - 1),
            Errors: phase.Failed + phase.Unfinished
        );
    }
}
