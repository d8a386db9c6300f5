using System.CommandLine;
using System.CommandLine.Parsing;
using AsyncBench.Common.Hosting;
using AsyncBench.Core.CommandLine;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;
using AsyncBench.Diagnostics;
using AsyncBench.Reports;

namespace AsyncBench.Commands;

internal static class DiagnoseCommand
{
    public static Command Create()
    {
        var words = new Argument<string[]>("URL|FILE [-- COMMAND]")
        {
            Description =
                "The load, as for 'load'; without it, the process is only watched. After --, "
                + "a command that starts the service.",
        };
        var id = Flag.Count("--pid N", "The process to attach to.", 1, int.MaxValue);
        var name = Flag.Text(
            "--process NAME",
            "The process to attach to, by the name of its program or its main .dll."
        );
        var port = Flag.Text(
            "--diagnostic-port PATH",
            "Wait for the process that is started with DOTNET_DiagnosticPorts=PATH."
        );
        var (cores, minThreads) = (Arguments.Cores(), Arguments.MinThreads());
        var allow = Flag.Repeatable(
            "--allow PATTERN",
            "A blocker that gates pass over: part of its method's or library's name, with * for any text.",
            ParsePattern
        );
        var command = new Command(
            "diagnose",
            "Find out whether a .NET service starves its thread pool, and name the code that blocks it."
        )
        {
            words,
            id,
            name,
            port,
            cores,
            minThreads,
            allow,
        };
        var request = new RequestFlags(command);
        var load = new LoadFlags(command);
        var run = new RunFlags(command, repeats: false);

        command.SetAction(parsed =>
        {
            var started = parsed
                .Tokens.SkipWhile(token => token.Type != TokenType.DoubleDash)
                .Skip(1)
                .Select(token => token.Value)
                .ToList();
            var patient = new Patient(
                parsed.GetValue(id),
                parsed.GetValue(name),
                parsed.GetValue(port),
                started.Count > 0 ? started : null,
                parsed.GetValue(cores),
                parsed.GetValue(minThreads)
            );
            var scenario = (parsed.GetValue(words) ?? [])[..^started.Count] switch
            {
                var some when Array.Find(some, word => word.StartsWith('-')) is { } flag =>
                    throw UserException.BadInput(Arguments.NoSuchFlag(flag)),
                [var target] => request.Scenario(parsed, load, target),
                [] when load.Read(parsed).NeedLoad || request.AreGiven(parsed) => throw UserException.BadInput(
                    "These flags shape a load, but there is no URL to send it to."
                ),
                [] => new Scenario
                {
                    Phases =
                    [
                        new Phase
                        {
                            Name = "watching",
                            Workers = 0,
                            Duration = load.Read(parsed).Duration,
                        },
                    ],
                },
                _ => throw UserException.BadInput(
                    "Give one URL or scenario file. Put -- before a command that starts the service."
                ),
            };
            Check(patient);

            return Report
                .Measurement(run.Plan(parsed, Launcher.Diagnose, scenario))
                .Run(
                    (runner, cancellation) =>
                    {
                        using var examination = new Examination(patient, runner.Tell);
                        var results = runner.Run(examination.Open, cancellation);

                        // Ctrl+C is how a watch without a duration ends, not an interruption of it.
                        return examination.Conclude(
                            results
                                is
                            {
                                Interrupted: true,
                                Phases: [var watched],
                                Scenario.Phases: [{ Workers: 0, Duration: null }]
                            }
                                ? results with
                                {
                                    Interrupted = false,
                                    Complete = true,
                                    Phases = [watched with { Complete = true }],
                                }
                                : results,
                            parsed.GetValue(allow) ?? []
                        );
                    }
                );
        });
        return command;
    }

    private static string ParsePattern(string text) =>
        text.Trim().Trim('*').Length > 0
            ? text.Trim()
            : throw new FormatException("that would exempt everything; write part of a name, such as Shop.Logging");

    private static void Check(Patient patient)
    {
        if (
            new object?[] { patient.Id, patient.Name, patient.Port, patient.Command }.Count(way => way is not null) != 1
        )
        {
            throw UserException.BadInput(
                "Name the process in one way: --pid N, --process NAME, --diagnostic-port PATH, "
                    + "or -- COMMAND to start it."
            );
        }

        if (patient.Command is null && (patient.Cores ?? patient.MinThreads) is not null)
        {
            throw UserException.BadInput(
                "--cores and --min-threads take effect when a process starts, so they need -- COMMAND."
            );
        }
    }
}
