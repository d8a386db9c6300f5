using System.Text.Json;
using AsyncBench.Common.Hosting;
using AsyncBench.Core.Results;

namespace AsyncBench.Core.Scenarios;

/// <summary>Finds the values of a scenario that cannot run. Each problem names its place and the fix.</summary>
public static class ScenarioRules
{
    public const int MaxPhases = 1_000;
    public const int MaxPhasesAtOnce = 16;
    public const int MaxWorkers = 100_000;
    public const int MaxCores = 1_024;
    public const int MaxNameLength = 200;
    public const long MaxRequests = 1_000_000_000_000;
    public const double MinRate = 0.001;
    public const double MaxRate = 1_000_000;

    private const int MostShown = 10;

    public static void Require(IEnumerable<string?> problems, string? source)
    {
        var found = problems
            .OfType<string>()
            .Distinct()
            .Take(MostShown)
            .Select(problem => source is null ? problem : $"{source}: {problem}")
            .ToList();
        if (found.Count > 0)
        {
            throw UserException.BadInput(string.Join(Environment.NewLine + "error: ", found));
        }
    }

    /// <summary>The problems, with a null for each rule that holds.</summary>
    public static IEnumerable<string?> Check(Scenario scenario)
    {
        if (scenario.Phases.Count is 0 or > MaxPhases || scenario.Phases.Contains(null))
        {
            return
            [
                $"phases: write 1 to {MaxPhases} phases, each like {{ \"endpoint\": \"sync\", \"duration\": "
                    + "\"10s\" }.",
            ];
        }

        return
        [
            Unless(
                scenario.Groups().Max(group => group.Count) <= MaxPhasesAtOnce,
                $"phases: at most {MaxPhasesAtOnce} may run at the same time."
            ),
            .. Check(scenario.Server, "server"),
            .. Check(scenario.Request, "request"),
            .. scenario.FailIf.Select((gate, index) => CheckGate(gate, $"failIf[{index}]")),
            .. scenario.Phases.SelectMany((phase, index) => Check(phase, $"phases[{index}]", scenario.KeepServer)),
        ];
    }

    /// <summary>The further rules for a scenario that runs on our own WebServer.</summary>
    public static IEnumerable<string?> CheckForWebServer(Scenario scenario, bool fromFile) =>
        scenario.Phases.Select(
            (phase, index) =>
                (scenario.Request ?? phase.Request) is not null
                    ? "request: a scenario with a request of its own is for your service. "
                        + "Run it with 'asyncbench load' or 'asyncbench diagnose'."
                    : Unless(
                        Endpoint.Find(phase.Endpoint) is not null,
                        $"{(fromFile ? $"phases[{index}].endpoint: " : "")}WebServer has no endpoint "
                            + $"'{Secrets.HideInUrl(phase.Endpoint ?? "")}'. "
                            + $"Use one of {string.Join(", ", Endpoint.All.Select(endpoint => endpoint.Name))}."
                    )
        );

    private static IEnumerable<string?> Check(Phase phase, string place, bool keepServer) =>
        [
            Unless(
                phase.Name is null or { Length: > 0 and <= MaxNameLength },
                $"{place}.name: write 1 to {MaxNameLength} characters."
            ),
            InRange(phase.Workers, 1, MaxWorkers, $"{place}.workers"),
            InRange(phase.Requests, 1, MaxRequests, $"{place}.requests"),
            InRange(phase.Loops, 1, int.MaxValue, $"{place}.loops"),
            InRange(phase.Rate, MinRate, MaxRate, $"{place}.rate"),
            InRange(phase.SpawnRate, MinRate, MaxRate, $"{place}.spawnRate"),
            Unless(phase.Duration != TimeSpan.Zero, $"{place}.duration: write a time above zero, such as \"10s\"."),
            Unless(phase.Timeout != TimeSpan.Zero, $"{place}.timeout: write a time above zero, such as \"120s\"."),
            Unless(
                phase.Requests is null || phase.Loops is null,
                $"{place}: requests and loops both give the count. Keep one."
            ),
            Unless(
                phase.Rate is null || (phase.Think, phase.SpawnRate, phase.Loops) is (null, null, null),
                $"{place}: a rate sets when every request is sent, so think, "
                    + "spawnRate and loops have no meaning beside it. Remove them or the rate."
            ),
            Unless(
                phase.Rate is not null || phase.Arrivals == Arrivals.Even,
                $"{place}.arrivals: this needs a rate. Add one, or remove it."
            ),
            Unless(
                !keepServer || (phase.Server is null && !phase.WithPrevious),
                $"{place}: server and withPrevious need a server for this phase alone. Remove them or keepServer."
            ),
            .. Check(phase.Server, $"{place}.server"),
            .. Check(phase.Request, $"{place}.request"),
            .. (phase.Published?.Figures ?? new Dictionary<string, string>()).Select(figure =>
                Unless(
                    Figure.Find(figure.Key) is not null && figure.Value is not null,
                    $"{place}.published.figures.{figure.Key}: give text for one of {Figure.Names}."
                )
            ),
        ];

    private static IEnumerable<string?> Check(ServerSettings? server, string place) =>
        [
            InRange(server?.Cores, 1, MaxCores, $"{place}.cores"),
            InRange(server?.MinThreads, 1, Flag.MaxThreads, $"{place}.minThreads"),
            InRange(server?.DbPoolSize, 1, MaxWorkers, $"{place}.dbPoolSize"),
            .. (server?.RuntimeOptions ?? new Dictionary<string, JsonElement>()).Select(option =>
                Unless(
                    RuntimeOptions.Find(option.Key) is { } known && known.Accepts(option.Value),
                    $"{place}.runtimeOptions.{option.Key}: "
                        + (
                            RuntimeOptions.Find(option.Key)?.Expectation
                            ?? $"unknown option. Use one of {RuntimeOptions.Names}."
                        )
                )
            ),
        ];

    private static IEnumerable<string?> Check(RequestSettings? request, string place) =>
        [
            Unless(
                request?.Body is null || request.BodyFile is null,
                $"{place}: body and bodyFile both give the body. Keep one."
            ),
            Unless(
                request?.Headers?.Values.Contains(null) != true,
                $"{place}.headers: each value must be text in quotes."
            ),
        ];

    private static string? CheckGate(string? expression, string place)
    {
        try
        {
            Gate.Parse(expression ?? "");
            return null;
        }
        catch (FormatException fault)
        {
            return $"{place} '{expression}': {fault.Message}.";
        }
    }

    private static string? InRange(double? value, double min, double max, string place) =>
        Unless(
            value is null || (value >= min && value <= max),
            FormattableString.Invariant($"{place}: {value} is out of range. Write {min} to {max}.")
        );

    private static string? Unless(bool holds, string problem) => holds ? null : problem;
}
