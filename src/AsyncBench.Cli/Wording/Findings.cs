using AsyncBench.Core.Analysis;
using AsyncBench.Core.Results;

namespace AsyncBench.Cli.Wording;

/// <summary>Chooses the few sentences that say what a run shows.</summary>
internal static class Findings
{
    private const int MaxPhasesDescribed = 3;

    public static List<string> Of(RunResults results)
    {
        // A sizing describes its phases itself, by their waits.
        if (results.Sizing is not null)
        {
            return [.. Incomplete(results)];
        }

        var phases = PhaseRuns.Measured(results).FindAll(phase => phase.Typical.Due > 0);
        var typical = phases.ConvertAll(phase => phase.Typical);
        return
        [
            .. Stalls(phases),
            .. Incomplete(results),
            .. WorthDescribing(typical).Select(PhaseText.Describe),
            .. NotStarvedAdvice.For(typical, results.Launcher),
        ];
    }

    /// <summary>A stall in any repeat counts, not only in the typical one.</summary>
    private static IEnumerable<string> Stalls(List<PhaseRuns> phases) =>
        phases
            .Select(phase => (phase.Phase, Run: phase.Runs.MaxBy(run => run.StalledSeconds)!))
            .Where(worst => worst.Run.Stalls.Count > 0)
            .OrderByDescending(worst => worst.Run.StalledSeconds)
            .Take(MaxPhasesDescribed)
            .Select(worst => PhaseText.DescribeStalls(worst.Phase, worst.Run));

    private static IEnumerable<string> Incomplete(RunResults results)
    {
        if (results.Interrupted)
        {
            yield return "The run was interrupted, so these results are incomplete.";
        }
        else if (!results.Complete && results.Incident is null)
        {
            yield return $"The run ended early, so these results are incomplete. {results.Fault}".TrimEnd();
        }
    }

    /// <summary>Of many phases: the first that starved, the worst, and the best that does not block.</summary>
    private static IEnumerable<PhaseResult> WorthDescribing(List<PhaseResult> phases)
    {
        if (phases.Count <= MaxPhasesDescribed)
        {
            return phases;
        }

        var worstFirst = phases
            .OrderByDescending(phase => phase.Verdict == Verdict.Starved)
            .ThenBy(phase => phase.Succeeded > 0)
            .ThenBy(phase => phase.ShareOfIdeal)
            .ToList();
        var firstStarved = phases.Find(phase => phase.Verdict == Verdict.Starved);
        var best = worstFirst.FindLast(phase => !PhaseText.Blocks(phase)) ?? worstFirst[^1];
        return new[] { firstStarved, worstFirst[0], best }.OfType<PhaseResult>().Distinct();
    }
}
