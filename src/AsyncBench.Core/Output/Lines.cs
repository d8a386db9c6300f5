using System.Globalization;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;

namespace AsyncBench.Core.Output;

/// <summary>The lines that scroll by during a run.</summary>
public sealed class Lines(RunPlan plan)
{
    private readonly bool _hasPhasesAtOnce = plan.Scenario.Phases.Any(phase => phase.WithPrevious);

    /// <summary>The event's text, or null if it has none.</summary>
    public string? For(RunEvent happened) =>
        happened switch
        {
            RunEvent.Notice notice => Join(
                notice
                    .Message.Split('\n')
                    .SelectMany(line => line.StartsWith(' ') ? [PlainText.Safe(line)] : PlainText.Wrap(line))
            ),
            RunEvent.PhaseStarted started => Environment.NewLine + Join(PlainText.Wrap(Heading(started), "== ", "   ")),
            RunEvent.IdleStarted idle => $"{Environment.NewLine}== idle for {Duration.Format(idle.Length)}",
            RunEvent.IntervalEnded ended => Line(ended.Sample, _hasPhasesAtOnce ? ended.Phase.Name : null),
            _ => null,
        };

    /// <param name="phase">The name that tells the line from those of other phases. It takes the room of p99.</param>
    public static string Line(Sample sample, string? phase = null)
    {
        var line = Text.Join(
            $"{Plain(sample.Threads)} threads",
            sample.RequestsPerSecond is { } rate ? $"{Plain(rate)} req/sec" : null,
            sample.P50Ms is null ? null : $"p50 {Text.Ms(sample.P50Ms)}",
            sample.P99Ms is null || phase is not null ? null : $"p99 {Text.Ms(sample.P99Ms)}",
            $"queue {Plain(sample.QueueLength)}",
            sample.RequestsPerSecond is null ? $"CPU {Text.Number(sample.CpuCores)} cores" : $"errors {sample.Errors}"
        );
        return phase is null ? line : $"{line} [{PlainText.Safe(phase)}]";
    }

    private string Heading(RunEvent.PhaseStarted started) =>
        started.Phase.Name
        + (plan.Repeats > 1 ? $" (repeat {started.Repeat} of {plan.Repeats})" : "")
        + (started.Ideal is { } ideal ? $": ideal {Text.Number(ideal)} req/sec" : "")
        + (
            started.Server is { DelayMs: { } delay } server
                ? $", {(server.Database is null ? "" : "database ")}delay {Text.Ms(delay)}"
                : ""
        );

    private static string Plain(double? value) =>
        value?.ToString(value < 10 ? "0.#" : "0", CultureInfo.InvariantCulture) ?? Text.Unknown;

    private static string Join(IEnumerable<string> lines) => string.Join(Environment.NewLine, lines);
}
