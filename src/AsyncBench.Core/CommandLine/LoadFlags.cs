using System.CommandLine;
using AsyncBench.Common.Hosting;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.CommandLine;

/// <summary>The flags that shape the load.</summary>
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
    private readonly Option<TimeSpan?> _duration = Flag.RunLength("Each phase's length. A bare number is seconds.");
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
    private readonly Option<TimeSpan?> _timeout = Flag.TimeAboveZero(
        "--timeout TIME",
        "How long a request may take.",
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

    public LoadOverrides Read(ParseResult parsed)
    {
        RefuseConflicts(parsed);
        return new LoadOverrides
        {
            Phases = parsed.GetValue(_phases) is { Length: > 0 } phases ? phases : null,
            Endpoints = parsed.GetValue(_endpoints) is { Length: > 0 } endpoints ? endpoints : null,
            Workers = parsed.GetValue(_workers),
            Duration = parsed.GetValue(_duration),
            Requests = parsed.GetValue(_requests),
            Loops = parsed.GetValue(_loops),
            Rate = parsed.GetValue(_rate),
            Arrivals = parsed.GetValue(_arrivals),
            SpawnRate = parsed.GetValue(_spawnRate),
            Think = parsed.GetValue(_think),
            Timeout = parsed.GetValue(_timeout),
            Drain = parsed.GetValue(_drain),
            Pause = parsed.GetValue(_pause),
            LeadIn = parsed.GetValue(_leadIn),
            Only = parsed.GetValue(_only),
        };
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

    private static Arrivals ParseArrivals(string text) =>
        text.ToLowerInvariant() switch
        {
            "even" => Arrivals.Even,
            "poisson" => Arrivals.Poisson,
            _ => throw new FormatException("write even or poisson"),
        };
}
