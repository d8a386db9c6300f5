using System.Globalization;
using System.Text.RegularExpressions;
using AsyncBench.Common.Timing;

namespace AsyncBench.Core.Results;

/// <param name="Phase">Null for a gate on the run as a whole.</param>
/// <param name="Finding">The value in words, or why there is none.</param>
public sealed record GateResult(string Gate, string? Phase, bool Passed, double? Value, string Finding);

/// <summary>A <c>--fail-if</c> expression.</summary>
public abstract record Gate(string Expression)
{
    /// <exception cref="FormatException">The message says what to type instead.</exception>
    public static Gate Parse(string text) =>
        text.Trim().ToLowerInvariant() switch
        {
            "starved" => new VerdictGate("starved", Verdict.Starved),
            "blocking" => new VerdictGate("blocking", Verdict.Blocking),
            _ => FigureGate.Read(text.Trim()),
        };

    public abstract IEnumerable<GateResult> Judge(RunResults results);
}

/// <summary>Fails on a verdict or any worse one, and where there is none.</summary>
public sealed record VerdictGate(string Expression, Verdict FailsFrom) : Gate(Expression)
{
    public override IEnumerable<GateResult> Judge(RunResults results)
    {
        var diagnosis = results.Diagnosis;
        var verdict = diagnosis?.VerdictWithoutAllowed ?? diagnosis?.Verdict ?? Verdict.Unknown;
        var blocker = diagnosis?.Blockers.FirstOrDefault(blocker => !blocker.Allowed);
        var isBad = verdict == Verdict.Unknown || verdict >= FailsFrom;
        yield return new GateResult(
            Expression,
            Phase: null,
            Passed: !isBad && results.Complete,
            Value: null,
            $"the verdict {(diagnosis?.VerdictWithoutAllowed is null ? "" : "without the allowed blockers ")}is "
                + $"{verdict.Name()}"
                + (
                    isBad && blocker is not null ? $", {Output.DiagnosisSummary.Headline(blocker)}"
                    : isBad || results.Complete ? ""
                    : ", but the run did not reach its end"
                )
        );
    }
}

/// <summary>A limit on a figure of every phase, such as <c>p99>250ms</c>.</summary>
public sealed partial record FigureGate(string Expression, Figure Figure, string Comparison, double Limit)
    : Gate(Expression)
{
    internal static FigureGate Read(string text)
    {
        if (
            Grammar().Match(text) is not { Success: true } match
            || Figure.Find(match.Groups["figure"].Value) is not { } figure
        )
        {
            throw new FormatException(
                $"write a figure ({Figure.Names}), > or <, and a limit, in quotes, "
                    + "as in \"p99>250ms\" or \"errors>1%\"; diagnose also takes starved and blocking"
            );
        }

        var limit = match.Groups["limit"].Value;
        figure = figure == Figure.Errors && !limit.EndsWith('%') ? Figure.ErrorCount : figure;
        return new FigureGate(
            text,
            figure,
            match.Groups["comparison"].Value,
            figure.Unit switch
            {
                Unit.Milliseconds => Duration.Parse(limit).TotalMilliseconds,
                Unit.Percent => ReadNumber(limit[..^1], NumberStyles.AllowDecimalPoint, "1%"),
                Unit.Count => ReadNumber(
                    limit,
                    NumberStyles.None,
                    figure == Figure.ErrorCount ? "1% or a whole number" : "50"
                ),
                _ => ReadNumber(limit, NumberStyles.AllowDecimalPoint, "500"),
            }
        );
    }

    public override IEnumerable<GateResult> Judge(RunResults results) =>
        results
            .ByPhase()
            .Select(phase =>
            {
                // Repeats are there to outvote noise. Errors are no noise, so their worst repeat counts.
                var value = phase.Spread(Figure) is { } spread
                    ? (Figure.Name == Figure.Errors.Name ? spread.Max : spread.Median)
                    : (double?)null;
                var shown = $"{Figure.Title} was {Figure.Format(value)}";
                var failure =
                    value is not { } measured
                        ? $"{Figure.Title} {(Figure == Figure.TimeToIdeal ? "was not reached or " : "")}could "
                            + "not be measured"
                    : Holds(measured) ? shown
                    : phase.Runs.Any(Figure.IsLowerBound) ? $"{shown} or more, because requests ran out of time"
                    : phase.Runs.Count(run => run.Complete) < results.Repeats
                        ? $"{shown}, but the phase did not run to its end"
                    : null;
                return new GateResult(Expression, phase.Name, failure is null, value, failure ?? shown);
            });

    private bool Holds(double value) =>
        Comparison switch
        {
            ">" => value > Limit,
            ">=" => value >= Limit,
            "<" => value < Limit,
            _ => value <= Limit,
        };

    private static double ReadNumber(string text, NumberStyles style, string example) =>
        double.TryParse(text.Trim(), style, CultureInfo.InvariantCulture, out var number)
        && double.IsFinite(number)
        && number >= 0
            ? number
            : throw new FormatException($"write a limit such as {example}");

    [GeneratedRegex(@"^(?<figure>[A-Za-z0-9-]+) *(?<comparison>[<>]=?) *(?<limit>[^ ].*)\z")]
    private static partial Regex Grammar();
}
