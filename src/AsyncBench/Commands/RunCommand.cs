using System.CommandLine;
using AsyncBench.Common.Hosting;
using AsyncBench.Core.CommandLine;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;
using AsyncBench.Reports;
using AsyncBench.Servers;

namespace AsyncBench.Commands;

internal static class RunCommand
{
    public static Command Create()
    {
        var command = new Command("run", "Start the servers on free ports, and run a scenario on them.");
        var name = Arguments.Optional("NAME|FILE", "A built-in scenario or a scenario file. [default: quick]");
        command.Arguments.Add(name);
        var load = new LoadFlags(command);
        var cores = Arguments.Cores();
        var minThreads = Arguments.MinThreads();
        var delay = Flag.Time("--delay TIME", "How long every endpoint waits.", ServerFlags.DefaultDelayText);
        var poolSize = Flag.Count("--db-pool-size N", "The most database connections.", 1, ScenarioRules.MaxWorkers);
        var postgres = Flag.Text(
            "--postgres CONNECTION",
            $"Query PostgreSQL instead of the mock. Also read from {OwnServers.PostgresVariable}."
        );
        Array.ForEach<Option>([cores, minThreads, delay, poolSize, postgres], command.Options.Add);
        var run = new RunFlags(command, repeats: true);

        command.SetAction(parsed =>
        {
            var overrides = new ServerSettings
            {
                Cores = parsed.GetValue(cores),
                MinThreads = parsed.GetValue(minThreads),
                Delay = parsed.GetValue(delay),
                DbPoolSize = parsed.GetValue(poolSize),
            };
            var scenario = load.Read(parsed).ForWebServer(parsed.GetValue(name), fallback: "quick");
            if (overrides != new ServerSettings())
            {
                scenario = scenario.WithEachPhase(phase =>
                    phase with
                    {
                        Server = ServerSettings.Merge(phase.Server, overrides),
                    }
                ) with
                {
                    Expect = null,
                };
            }

            return Report
                .Measurement(run.Plan(parsed, Launcher.Run, scenario))
                .Run(
                    (runner, cancellation) =>
                    {
                        var connection = parsed.GetValue(postgres)
                            ?? Environment.GetEnvironmentVariable(OwnServers.PostgresVariable);
                        using var servers = new OwnServers(
                            scenario,
                            connection is { Length: > 0 } ? connection : null,
                            runner.Tell
                        );
                        return runner.Run(servers.Open, cancellation);
                    }
                );
        });
        return command;
    }
}
