using AsyncBench.Common.Hosting;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.CommandLine;

/// <summary>
/// What the load flags said, and what that makes of a scenario. They build phases where none is named, and override
/// the values of one that is.
/// </summary>
public sealed record LoadOverrides
{
    public Phase[]? Phases { get; init; }

    public string[]? Endpoints { get; init; }

    public int? Workers { get; init; }

    public TimeSpan? Duration { get; init; }

    public long? Requests { get; init; }

    public int? Loops { get; init; }

    public double? Rate { get; init; }

    public Arrivals? Arrivals { get; init; }

    public double? SpawnRate { get; init; }

    public ThinkTime? Think { get; init; }

    public TimeSpan? Timeout { get; init; }

    public TimeSpan? Drain { get; init; }

    public TimeSpan? Pause { get; init; }

    public TimeSpan? LeadIn { get; init; }

    public string? Only { get; init; }

    /// <summary>Whether any flag is given that means nothing without requests to send.</summary>
    public bool NeedLoad => this with { Duration = null, Timeout = null, Drain = null } != new LoadOverrides();

    private bool BuildPhases =>
        (Phases, Endpoints, Workers, Duration, Requests, Loops, Rate) is not (null, null, null, null, null, null, null);

    /// <summary>The scenario to run on WebServer.</summary>
    /// <param name="fallback">The built-in scenario to run with neither a name nor flags that build phases.</param>
    public Scenario ForWebServer(string? nameOrPath, string fallback)
    {
        var named = nameOrPath is not null || !BuildPhases ? ScenarioFile.Open(nameOrPath ?? fallback) : null;
        var scenario = Apply(named, defaultEndpoints: ["sync", "async"]);
        ScenarioRules.Require(ScenarioRules.CheckForWebServer(scenario, fromFile: nameOrPath is not null), nameOrPath);
        var spelled = scenario.WithEachPhase(phase => phase with { Endpoint = Endpoint.Of(phase).Name });
        return Pick(spelled.Resolve(defaultDuration: TimeSpan.FromSeconds(30)));
    }

    /// <summary>The scenario to run on any other service.</summary>
    /// <param name="request">What the command line says of the request. It overrides the file.</param>
    public Scenario ForService(Scenario? named, RequestSettings request)
    {
        var scenario = Apply(named, defaultEndpoints: [null])
            .WithEachPhase(phase => phase with { Request = RequestSettings.Merge(phase.Request, request) });
        return Pick(scenario.Resolve(defaultDuration: TimeSpan.FromSeconds(10)));
    }

    private Scenario Apply(Scenario? named, string?[] defaultEndpoints)
    {
        var scenario = named ?? new Scenario { Phases = [] };
        var phases = StartingPhases(named, defaultEndpoints).Select(Override).ToList();
        scenario = scenario with
        {
            Phases = phases,
            LeadIn = LeadIn ?? (Pause < scenario.LeadIn ? Pause.Value : scenario.LeadIn),
            Expect = Only is null && phases.SequenceEqual(scenario.Phases) ? scenario.Expect : null,
        };
        ScenarioRules.Require(ScenarioRules.Check(scenario), "With these flags");
        return scenario;
    }

    private IEnumerable<Phase> StartingPhases(Scenario? named, string?[] defaultEndpoints)
    {
        if (Phases is not null)
        {
            return Phases;
        }

        if (named is null)
        {
            return (Endpoints ?? defaultEndpoints).Select(endpoint => new Phase { Endpoint = endpoint });
        }

        return from phase in named.Phases
               from endpoint in Endpoints ?? new[] { phase.Endpoint }
               select endpoint == phase.Endpoint
                   ? phase
                   : phase with
                   {
                       Endpoint = endpoint,
                       Name = null,
                       Published = null,
                   };
    }

    private Phase Override(Phase original)
    {
        // A flag that changes the kind of load or of limit first clears what belonged to the old kind.
        // What was typed in --phase stays.
        var phase = original;
        if (Rate is not null && phase.Rate is null && Phases is null)
        {
            phase = phase with
            {
                Workers = null,
                Think = null,
                SpawnRate = null,
                Loops = null,
                Requests = phase.TotalRequests,
            };
        }

        if (Requests is not null || Loops is not null)
        {
            phase = phase with { Requests = null, Loops = null, Duration = Phases is null ? null : phase.Duration };
        }

        phase = phase with
        {
            Workers = Workers ?? phase.Workers,
            Duration = Duration ?? phase.Duration,
            Requests = Requests ?? phase.Requests,
            Loops = Loops ?? phase.Loops,
            Rate = Rate ?? phase.Rate,
            Arrivals = Arrivals ?? phase.Arrivals,
            SpawnRate = SpawnRate ?? phase.SpawnRate,
            Think = Think ?? phase.Think,
            Timeout = Timeout ?? phase.Timeout,
            Drain = Drain ?? phase.Drain,
            Pause = Pause ?? phase.Pause,
        };
        var isAsPublished = phase.HasShapeOf(original) && phase.Duration == original.Duration;
        return isAsPublished ? phase : phase with { Published = null };
    }

    private Scenario Pick(Scenario scenario)
    {
        var kept = scenario
            .Groups()
            .Select(group => group.Where(phase => phase.Name!.Contains(Only ?? "", StringComparison.OrdinalIgnoreCase)))
            .SelectMany(group => group.Select((phase, index) => phase with { WithPrevious = index > 0 }))
            .ToList();
        if (kept.Count == 0)
        {
            var names = string.Join("; ", scenario.Phases.Select(phase => phase.Name));
            throw UserException.BadInput($"--only '{Only}' is in no phase's name. The names are: {names}.");
        }

        return scenario with
        {
            Phases = kept,
        };
    }
}
