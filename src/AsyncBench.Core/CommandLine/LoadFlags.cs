using System.CommandLine;
using AsyncBench.Common.Hosting;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.CommandLine;

/// <summary>
/// The flags that shape the load. They build a scenario where none is named, and override the one that is.
/// </summary>
public sealed class LoadFlags
{
    private readonly Option<Phase[]> _phases = Flag.Repeatable(
        "--phase ENDPOINT:WORKERS:DURATION",
        "A phase, such as sync:100:30s.",
        ParsePhase
    );
    private readonly Option<string[]> _endpoints = Flag.Repeatable(
        "--endpoint NAME",
        "An endpoint, in a phase of its own.",
        name => name
    );
    private readonly Option<int?> _workers = Flag.Count(
        "--workers -c N",
        "Workers; with --rate, the most connections.",
        1,
        ScenarioRules.MaxWorkers,
        "100; 10000"
    );
    private readonly Option<TimeSpan?> _duration = Flag.Of<TimeSpan?>(
        "--duration -d TIME",
        "Each phase's length. A bare number is seconds.",
        text => Duration.AboveZero(Duration.ParseSeconds(text))
    );
    private readonly Option<long?> _requests = Flag.Of<long?>(
        "--requests -n N",
        "End each phase after this many requests in all.",
        text => Flag.ParseCount(text, 1, ScenarioRules.MaxRequests)
    );
    private readonly Option<int?> _loops = Flag.Count(
        "--loops N",
        "End each phase after this many requests from each worker.",
        1,
        int.MaxValue
    );
    private readonly Option<double?> _rate = Flag.Number(
        "--rate N",
        "Send this many requests a second, answered or not.",
        ScenarioRules.MinRate,
        ScenarioRules.MaxRate
    );
    private readonly Option<Arrivals?> _arrivals = Flag.Of<Arrivals?>(
        "--arrivals even|poisson",
        "How --rate spaces its requests.",
        text => ParseArrivals(text),
        "even"
    );
    private readonly Option<double?> _spawnRate = Flag.Number(
        "--spawn-rate N",
        "Start this many workers a second, not all at once.",
        ScenarioRules.MinRate,
        ScenarioRules.MaxRate
    );
    private readonly Option<ThinkTime> _think = Flag.Of(
        "--think TIME[..TIME]",
        "A worker's wait after each reply, such as 500ms..1s.",
        ThinkTime.Parse
    );
    private readonly Option<TimeSpan?> _timeout = Flag.Of<TimeSpan?>(
        "--timeout TIME",
        "How long a request may take.",
        text => Duration.AboveZero(Duration.Parse(text)),
        "120s"
    );
    private readonly Option<TimeSpan?> _drain = Flag.Time(
        "--drain TIME",
        "How long requests in flight get when a phase ends.",
        "10s"
    );
    private readonly Option<TimeSpan?> _pause = Flag.Time("--pause TIME", "Idle time after each phase.");
    private readonly Option<TimeSpan?> _leadIn = Flag.Time("--lead-in TIME", "Idle time before the first phase.");
    private readonly Option<string?> _only = Flag.Text("--only TEXT", "Run only the phases whose name has this text.");

    public LoadFlags(Command command) =>
        Array.ForEach<Option>(
            [
                _phases,
                _endpoints,
                _workers,
                _duration,
                _requests,
                _loops,
                _rate,
                _arrivals,
                _spawnRate,
                _think,
                _timeout,
                _drain,
                _pause,
                _leadIn,
                _only,
            ],
            command.Options.Add
        );

    /// <summary>Whether the flags describe phases of their own.</summary>
    public bool BuildPhases(ParseResult parsed) =>
        new Option[] { _phases, _endpoints, _workers, _duration, _requests, _loops, _rate }.Any(option =>
            parsed.GetResult(option) is not null
        );

    /// <summary>Whether any flag but the duration is given.</summary>
    public bool ShapeLoad(ParseResult parsed) =>
        new Option[]
        {
            _phases,
            _endpoints,
            _workers,
            _requests,
            _loops,
            _rate,
            _arrivals,
            _spawnRate,
            _think,
            _only,
        }.Any(option => parsed.GetResult(option) is not null);

    public TimeSpan? DurationOf(ParseResult parsed) => parsed.GetValue(_duration);

    /// <summary>The scenario to run on WebServer.</summary>
    /// <param name="fallback">
    /// The built-in scenario for a command line with neither a name nor flags that build phases.
    /// </param>
    public Scenario ForWebServer(ParseResult parsed, string? nameOrPath, string fallback)
    {
        var named = nameOrPath is not null || !BuildPhases(parsed) ? ScenarioFile.Open(nameOrPath ?? fallback) : null;
        var scenario = Apply(parsed, named, defaultEndpoints: ["sync", "async"]);
        ScenarioRules.Require(ScenarioRules.CheckForWebServer(scenario, fromFile: nameOrPath is not null), nameOrPath);
        return Resolve(
            parsed,
            scenario with
            {
                Phases = [.. scenario.Phases.Select(phase => phase with { Endpoint = Endpoint.Of(phase).Name })],
            },
            TimeSpan.FromSeconds(30)
        );
    }

    /// <summary>The scenario to run on any other service.</summary>
    /// <param name="request">What the command line says of the request. It overrides the file.</param>
    public Scenario ForService(ParseResult parsed, Scenario? named, RequestSettings request)
    {
        var scenario = Apply(parsed, named, defaultEndpoints: [null]);
        scenario = scenario with
        {
            Phases =
            [
                .. scenario.Phases.Select(phase =>
                    phase with
                    {
                        Request = RequestSettings.Merge(phase.Request, request),
                    }
                ),
            ],
        };
        return Resolve(parsed, scenario, TimeSpan.FromSeconds(10));
    }

    internal static Phase ParsePhase(string text) =>
        text.Split(':', 3) is [{ Length: > 0 } endpoint, var workers, var duration]
            ? new Phase
            {
                Endpoint = endpoint,
                Workers = (int)Flag.ParseCount(workers, 1, ScenarioRules.MaxWorkers),
                Duration = Duration.AboveZero(Duration.Parse(duration)),
            }
            : throw new FormatException("write an endpoint, workers and a duration, such as sync:100:30s");

    private Scenario Apply(ParseResult parsed, Scenario? named, string?[] defaultEndpoints)
    {
        RefuseConflicts(parsed);
        var endpoints = parsed.GetValue(_endpoints) is { Length: > 0 } given ? given : null;
        IEnumerable<Phase> phases =
            parsed.GetValue(_phases) is { Length: > 0 } listed ? listed
            : named is null ? (endpoints ?? defaultEndpoints).Select(endpoint => new Phase { Endpoint = endpoint })
            : endpoints is null ? named.Phases
            : named.Phases.SelectMany(phase =>
                endpoints.Select(endpoint =>
                    endpoint == phase.Endpoint
                        ? phase
                        : phase with
                        {
                            Endpoint = endpoint,
                            Name = null,
                            Published = null,
                        }
                )
            );

        var scenario = (named ?? new Scenario { Phases = [] }) with
        {
            Phases = [.. phases.Select(phase => Override(parsed, phase))],
        };
        var pause = parsed.GetValue(_pause);
        scenario = scenario with
        {
            LeadIn = parsed.GetValue(_leadIn) ?? (pause < scenario.LeadIn ? pause.Value : scenario.LeadIn),
            Expect =
                named?.Phases.SequenceEqual(scenario.Phases) == true && parsed.GetValue(_only) is null
                    ? scenario.Expect
                    : null,
        };
        ScenarioRules.Require(ScenarioRules.Check(scenario), "With these flags");
        return scenario;
    }

    private void RefuseConflicts(ParseResult parsed)
    {
        (Option, Option)[] conflicts =
        [
            (_phases, _endpoints),
            (_requests, _loops),
            (_rate, _think),
            (_rate, _spawnRate),
            (_rate, _loops),
        ];
        foreach (
            var (first, second) in conflicts.Where(pair =>
                parsed.GetResult(pair.Item1) is not null && parsed.GetResult(pair.Item2) is not null
            )
        )
        {
            throw UserException.BadInput($"{first.Name} and {second.Name} contradict each other. Keep one.");
        }
    }

    private Phase Override(ParseResult parsed, Phase original)
    {
        // A flag that changes the kind of load or of limit first clears what belonged to the old kind.
        var phase = original;
        if (parsed.GetValue(_rate) is not null && phase.Rate is null && parsed.GetResult(_phases) is null)
        {
            phase = phase with
            {
                Workers = null,
                Think = null,
                SpawnRate = null,
                Loops = null,
                Requests = phase.Requests ?? (long?)phase.Loops * phase.MaxWorkers,
            };
        }

        if (parsed.GetValue(_requests) is not null || parsed.GetValue(_loops) is not null)
        {
            phase = phase with
            {
                Requests = null,
                Loops = null,
                Duration = parsed.GetResult(_phases) is null ? null : phase.Duration,
            };
        }

        phase = phase with
        {
            Workers = parsed.GetValue(_workers) ?? phase.Workers,
            Duration = parsed.GetValue(_duration) ?? phase.Duration,
            Requests = parsed.GetValue(_requests) ?? phase.Requests,
            Loops = parsed.GetValue(_loops) ?? phase.Loops,
            Rate = parsed.GetValue(_rate) ?? phase.Rate,
            Arrivals = parsed.GetValue(_arrivals) ?? phase.Arrivals,
            SpawnRate = parsed.GetValue(_spawnRate) ?? phase.SpawnRate,
            Think = parsed.GetValue(_think) ?? phase.Think,
            Timeout = parsed.GetValue(_timeout) ?? phase.Timeout,
            Drain = parsed.GetValue(_drain) ?? phase.Drain,
            Pause = parsed.GetValue(_pause) ?? phase.Pause,
        };
        return phase.HasShapeOf(original) && phase.Duration == original.Duration
            ? phase
            : phase with
            {
                Published = null,
            };
    }

    private Scenario Resolve(ParseResult parsed, Scenario scenario, TimeSpan defaultDuration)
    {
        scenario = scenario.Resolve(defaultDuration);
        if (parsed.GetValue(_only) is not { } text)
        {
            return scenario;
        }

        var kept = scenario
            .Groups()
            .SelectMany(group =>
                group
                    .Where(phase => phase.Name!.Contains(text, StringComparison.OrdinalIgnoreCase))
                    .Select((phase, index) => phase with { WithPrevious = index > 0 })
            )
            .ToList();
        return kept.Count > 0
            ? scenario with
            {
                Phases = kept,
            }
            : throw UserException.BadInput(
                $"--only '{text}' is in no phase's name. The names are: "
                    + $"{string.Join("; ", scenario.Phases.Select(phase => phase.Name))}."
            );
    }

    private static Arrivals ParseArrivals(string text) =>
        text.ToLowerInvariant() switch
        {
            "even" => Arrivals.Even,
            "poisson" => Arrivals.Poisson,
            _ => throw new FormatException("write even or poisson"),
        };
}
