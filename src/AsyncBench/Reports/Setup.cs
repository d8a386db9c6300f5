using System.Globalization;
using AsyncBench.Core.Output;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Reports;

/// <summary>What a run was made on and with.</summary>
internal static class Setup
{
    public static IEnumerable<Section> Of(RunResults results) =>
        Section.Of(
            "Set-up",
            new Bullets([
                $"Started {results.StartedAt.ToString("yyyy-MM-dd HH:mm zzz", CultureInfo.InvariantCulture)}, "
                    + $"on {Describe(results.Environment)}.",
                .. results.ByPhase().Select(phase => $"{phase.Name}: {Describe(phase)}."),
            ]),
            new Paragraph(
                results.CommandLine.Contains(Secrets.Hidden, StringComparison.Ordinal)
                    ? $"To repeat the run, with your own values for {Secrets.Hidden}:"
                    : "To repeat the run:"
            ),
            new Code([results.CommandLine])
        );

    public static string Describe(RunEnvironment machine) =>
        $"{machine.Os} ({machine.Architecture}, {Text.Count(machine.Cores, "core")}) with {machine.Runtime} and "
        + $"AsyncBench {machine.Version}";

    /// <summary>The phase's load, and the server as its probe described it.</summary>
    public static string Describe(PhaseRuns phase)
    {
        var server = phase.Runs.Count == 0 ? null : phase.Typical.Server;
        var facts = new[]
        {
            server?.Cores is { } cores ? Text.Count(cores, "core") : null,
            server?.MinThreads is { } minimum ? $"a minimum of {Text.Count(minimum, "thread")}" : null,
            server?.DelayMs is { } delay ? $"a delay of {Text.Ms(delay)}" : null,
            server?.Database?.Split(' ')[0],
            server?.DbPoolSize is { } poolSize ? $"a pool of {Text.Count(poolSize, "connection")}" : null,
        }
            .OfType<string>()
            .ToList();
        var request = phase.Phase.Request is { Url: not null } sent
            ? $"{sent.Verb} {sent.To(phase.Phase.Endpoint).Url}, "
            : "";
        return request
            + Schedule.Describe(
                phase.Phase with
                {
                    Name = null,
                    Server =
                        facts.Count == 0
                            ? phase.Phase.Server
                            : new() { RuntimeOptions = phase.Phase.Server?.RuntimeOptions },
                }
            )
            + (facts.Count == 0 ? "" : $"; the server had {Text.List(facts)}");
    }
}
