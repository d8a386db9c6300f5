using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Cli.Wording;

internal static class GateText
{
    public static string Describe(GateResult gate)
    {
        var where = gate.Phase is null ? "" : $" in {gate.Phase}";
        var outcome = gate.Passed ? "Passed" : "FAILED";
        return $"{outcome} --fail-if {gate.Gate}{where}: {gate.Finding}.";
    }

    /// <summary>What the gate found, and why that fails where the value alone does not show it.</summary>
    public static string Finding(GateResult gate, RunResults results) =>
        Gate.Parse(gate.Gate) is FigureGate limit
            ? OfFigure(gate, limit.Figure, results)
            : OfVerdict(gate, results.Diagnosis);

    private static string OfFigure(GateResult gate, Figure figure, RunResults results)
    {
        var title = FigureText.Title(figure);
        var withFailures = gate.IncludesFailures ? " with the failed requests" : "";
        var value = $"{title} was {FigureText.Format(figure, gate.Value, gate.IsLowerBound)}{withFailures}";
        var stalledSeconds = results.Phases
            .Where(phase => phase.Name == gate.Phase)
            .Max(phase => (double?)phase.StalledSeconds);
        return gate.Reason switch
        {
            GateReason.NotMeasured when figure == Figure.TimeToIdeal =>
                $"{title} was not reached or could not be measured",
            GateReason.NotMeasured => $"{title} could not be measured",
            GateReason.LowerBound => $"{value}, a lower bound because requests ran out of time",
            GateReason.HiddenByStall =>
                $"{value}, but that hides {Text.Seconds(stalledSeconds)} in which no reply came",
            GateReason.OnlyErrors => $"{value}, but no request succeeded",
            GateReason.Incomplete => $"{value}, but the phase did not run to its end",
            _ => value,
        };
    }

    private static string OfVerdict(GateResult gate, Diagnosis? diagnosis)
    {
        var which = diagnosis?.VerdictWithoutAllowed is null
            ? "the verdict"
            : "the verdict without the allowed blockers";
        var verdict = $"{which} is {(gate.Verdict ?? Verdict.Unknown).Name()}";
        var blocker = diagnosis?.Blockers.FirstOrDefault(blocker => !blocker.Allowed);
        return gate.Reason switch
        {
            GateReason.Exceeded when blocker is not null => $"{verdict}, {BlockerSummary.Headline(blocker)}",
            GateReason.Deadlock => $"{verdict}, but threads are in a deadlock",
            GateReason.OnlyErrors => $"{verdict}, but no request succeeded",
            GateReason.Incomplete => $"{verdict}, but the run did not reach its end",
            _ => verdict,
        };
    }
}
