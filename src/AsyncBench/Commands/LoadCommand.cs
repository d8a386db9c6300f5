using System.CommandLine;
using AsyncBench.Core.CommandLine;
using AsyncBench.Core.Results;
using AsyncBench.Reports;

namespace AsyncBench.Commands;

internal static class LoadCommand
{
    public static Command Create()
    {
        var target = Arguments.Required("URL|FILE", "The URL to load, or a scenario file with a request.");
        var command = new Command("load", "Load any HTTP service. By default, with 100 workers for 10 s.") { target };
        var request = new RequestFlags(command);
        var load = new LoadFlags(command);
        var run = new RunFlags(command, repeats: true);

        command.SetAction(parsed =>
        {
            var plan = run.Plan(
                parsed,
                Launcher.Load,
                request.Scenario(parsed, load, parsed.GetRequiredValue(target)!)
            );
            return Report
                .Measurement(plan)
                .Run(
                    (runner, cancellation) =>
                        runner.Run(
                            (phase, token) => ServiceTarget.Open(phase, keepWaiting: () => false, token),
                            cancellation
                        )
                );
        });
        return command;
    }
}
