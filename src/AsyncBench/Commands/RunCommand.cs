using System.CommandLine;
using AsyncBench.Cli.Flags;
using AsyncBench.Common;
using AsyncBench.Common.CommandLine;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;
using AsyncBench.Servers;

namespace AsyncBench.Commands;

internal sealed class RunCommand
{
    private readonly Argument<string?> _scenario =
        Arguments.Optional("NAME|FILE", "A built-in scenario or a scenario file. [default: quick]");
    private readonly LoadFlags _load = new();
    private readonly Option<int?> _cores = Arguments.Cores();
    private readonly Option<int?> _minThreads = Arguments.MinThreads();
    private readonly Option<TimeSpan?> _delay =
        Flag.Time("--delay TIME", "How long every endpoint waits.", Duration.Format(ServerDefaults.Delay));
    private readonly Option<int?> _poolSize =
        Flag.Count("--db-pool-size N", "The most database connections.", ServerDefaults.DbPoolSizes);
    private readonly RealDatabaseFlags _database = new();
    private readonly RunFlags _run = new(allowsRepeats: true);

    public Command Build()
    {
        var command = new Command("run", "Start the servers on free ports, and run a scenario on them.") { _scenario };
        command.AddOptions(
            [.. _load.Options, _cores, _minThreads, _delay, _poolSize, .. _database.Options, .. _run.Options]);
        command.SetAction(Run);
        return command;
    }

    private int Run(ParseResult parsed)
    {
        var scenario = _load.Read(parsed).OpenForWebServer(parsed.GetValue(_scenario), fallback: "quick");
        var plan = _run.Plan(parsed, Launcher.Run, WithServerFlags(scenario, parsed));
        var database = _database.Read(parsed);

        using var session = ToolSession.Open(plan, _run.Folder(parsed));
        using var servers = new OwnServers(plan.Scenario, database, session.Log);
        var results = new ScenarioRunner(session.Log, servers.Open).Run(plan.Scenario, session.Cancellation);
        return session.Finish(results);
    }

    private Scenario WithServerFlags(Scenario scenario, ParseResult parsed)
    {
        var fromFlags = new ServerSettings
        {
            Cores = parsed.GetValue(_cores),
            MinThreads = parsed.GetValue(_minThreads),
            Delay = parsed.GetValue(_delay),
            DbPoolSize = parsed.GetValue(_poolSize),
        };
        if (fromFlags == new ServerSettings())
        {
            return scenario;
        }

        // The expected running time was for the scenario's own servers.
        var changed = scenario.WithEachPhase(
            phase => phase with { Server = ServerSettings.Merge(phase.Server, fromFlags) });
        return changed with { Expect = null };
    }
}
