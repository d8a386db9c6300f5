using System.CommandLine;
using AsyncBench.Cli.Flags;
using AsyncBench.Cli.Wording;
using AsyncBench.Common;
using AsyncBench.Common.CommandLine;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;
using AsyncBench.Watching;

namespace AsyncBench.Commands;

internal sealed class WatchCommand
{
    private const int DefaultKeep = 100;
    private const string DefaultFolder = "asyncbench-results/incidents";

    private readonly ProcessFlags _process = new("", "A command that starts the service.");
    private readonly BlameFlags _blame = new();
    private readonly Option<TimeSpan?> _duration = Flag.RunLength("How long to watch.", "until it is stopped");
    private readonly Option<int?> _keep =
        Flag.Count(
            "--keep N", "How many incidents to keep. Older ones are deleted.", new Bounds(1, 10_000), $"{DefaultKeep}");
    private readonly Option<string?> _out =
        Flag.Text(
            "--out DIR", $"The folder for the incidents, which may hold earlier ones. [default: {DefaultFolder}]");

    public Command Build()
    {
        var command =
            new Command("watch", "Stay beside a service, and record each time that work waits for its thread pool.");
        _process.AddTo(command);
        command.AddOptions([.. _blame.Options, _duration, _keep, _out]);
        command.SetAction(Run);
        return command;
    }

    private static void Print(RunEvent happened)
    {
        if (happened is not RunEvent.Notice notice)
        {
            return;
        }

        try
        {
            var lines = notice.Message.Split('\n').Select(PlainText.Safe);
            Terminal.Print($"{IncidentText.Time(DateTimeOffset.Now)} {string.Join(Environment.NewLine, lines)}");
        }
        catch (UserException)
        {
            // The output is a full disk or a closed terminal. The watch goes on.
        }
    }

    private int Run(ParseResult parsed)
    {
        _process.ReadTarget(parsed);
        var process = _process.Read(parsed);
        var blame = _blame.Read(parsed);
        var scenario = new Scenario { Name = "incident", Phases = [Phase.Watching(duration: null)] };
        var log = new RunLog(
            new RunPlan(Launcher.Watch, RepeatCommand.Of("asyncbench", parsed), scenario), Print, TimeProvider.System);

        using var stop = StopSignal.ForMeasurement();
        using var end = CancellationTokenSource.CreateLinkedTokenSource(stop.Token);
        end.CancelAfter(parsed.GetValue(_duration) ?? Timeout.InfiniteTimeSpan);
        using var store =
            new IncidentStore(parsed.GetValue(_out) ?? DefaultFolder, parsed.GetValue(_keep) ?? DefaultKeep, log);
        log.Tell($"Incidents go to {store.FullPath}");
        new WatchLoop(process, store, blame, log).Run(end.Token);
        log.Tell($"Stopped, after {Text.Count(store.Count, "incident")}.");
        return (int)ExitCode.Success;
    }
}
