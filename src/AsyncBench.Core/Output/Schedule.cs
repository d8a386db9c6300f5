using AsyncBench.Common.Timing;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Output;

/// <summary>A scenario in words, before it runs.</summary>
public static class Schedule
{
    public static string Describe(RunPlan plan)
    {
        var scenario = plan.Scenario;
        var repeats = plan.Repeats > 1 ? $", {plan.Repeats} times over" : "";
        return string.Join(
            '\n',
            (string[])
                [
                    $"Schedule{(scenario.Name is { } name ? $" of {name}" : "")}{repeats} "
                        + $"({RunningTime(scenario, plan.Repeats)}):",
                    .. scenario.LeadIn > TimeSpan.Zero
                        ? [$"  idle for {Duration.Format(scenario.LeadIn)}"]
                        : Array.Empty<string>(),
                    .. scenario.Phases.SelectMany(phase =>
                        PlainText.Wrap($"{phase.Name}: {Describe(phase)}", "  ", "      ")
                    ),
                ]
        );
    }

    public static string Describe(Phase phase) =>
        Text.Join(
            phase.Workers == 0 ? "no load"
                : phase.Name?.Contains(phase.Size, StringComparison.Ordinal) == true ? null
                : $"{phase.Target} with {phase.Size}",
            phase.Arrivals == Arrivals.Poisson ? "random arrivals" : null,
            phase.Requests is { } requests ? Text.Count(requests, "request") : null,
            phase.Loops is { } loops ? $"{Text.Count(loops, "request")} each" : null,
            phase.Duration is { } duration ? (phase.IsCounted ? "at most " : "") + Duration.Format(duration) : null,
            phase.SpawnRate is { } spawnRate ? $"{Text.Number(spawnRate)} start each second" : null,
            phase.Think is { } think ? $"think {think}" : null,
            Describe(phase.Server) is { Length: > 0 } server ? server : null,
            phase.WithPrevious ? "beside the phase before" : null,
            phase.Pause > TimeSpan.Zero ? $"then idle for {Duration.Format(phase.Pause)}" : null
        );

    public static string Describe(ServerSettings? server) =>
        string.Join(
            ", ",
            new[]
            {
                server?.Delay is { } delay ? $"delay {Duration.Format(delay)}" : null,
                server?.Cores is { } cores ? Text.Count(cores, "core") : null,
                server?.MinThreads is { } minimum ? $"minimum {Text.Count(minimum, "thread")}" : null,
                server?.DbPoolSize is { } poolSize ? $"database pool {Text.Count(poolSize)}" : null,
            }
                .OfType<string>()
                .Concat(
                    server?.RuntimeOptions?.Select(option => $"{option.Key.Split('.')[^1]} {option.Value.GetRawText()}")
                        ?? []
                )
        );

    public static string RunningTime(Scenario scenario, int repeats = 1)
    {
        var total =
            scenario.LeadIn
            + (scenario.Groups().Aggregate(TimeSpan.Zero, (sum, group) => sum + group.Max(Length)) * repeats);
        var time =
            total < Duration.Longest
                ? Duration.Format(TimeSpan.FromSeconds(Math.Max(1, Math.Ceiling(total.TotalSeconds))))
                : "a day or more";
        return scenario.Phases.Any(phase => phase is { Duration: null, IsCounted: false }) ? "until Ctrl+C"
            : !scenario.Phases.Any(phase => phase.IsCounted) ? time
            : scenario.Expect is { } expected ? $"about {Duration.Format(expected * repeats)}"
            : scenario.Phases.All(phase => phase.Duration is not null) ? $"at most {time}"
            : "until every request has ended";
    }

    /// <summary>The time that a phase is set to take with its pause. A count alone sets none.</summary>
    public static TimeSpan Length(Phase phase) => (phase.Duration ?? TimeSpan.Zero) + phase.Pause;
}
