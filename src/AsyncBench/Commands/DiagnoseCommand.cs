using System.CommandLine;
using AsyncBench.Cli.Flags;
using AsyncBench.Common;
using AsyncBench.Common.CommandLine;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;
using AsyncBench.Diagnosing;
using AsyncBench.Diagnostics.Analysis;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Sources.Files;
using AsyncBench.Servers;

namespace AsyncBench.Commands;

internal sealed class DiagnoseCommand
{
    private readonly ProcessFlags _process = new(
        "URL|FILE",
        "The load, as for 'load'; without it, the process is only watched. "
            + "Without a process: a dump, a .nettrace, or stacks as text. "
            + "After --, a command that starts the service.");
    private readonly BlameFlags _blame = new();
    private readonly RequestFlags _request = new();
    private readonly LoadFlags _load = new();
    private readonly RunFlags _run = new(allowsRepeats: true);

    public Command Build()
    {
        var command = new Command(
            "diagnose", "Find out whether a .NET service starves its thread pool, and name the code that blocks it.");
        _process.AddTo(command);
        command.AddOptions([.. _blame.Options, .. _request.Options, .. _load.Options, .. _run.Options]);
        command.SetAction(Run);
        return command;
    }

    private int Run(ParseResult parsed)
    {
        var target = _process.ReadTarget(parsed);
        var blame = _blame.Read(parsed);
        if (File.Exists(target) && !_process.AreGiven(parsed))
        {
            return DiagnoseFile(parsed, target, blame);
        }

        var scenario = ReadScenario(parsed, target);
        var targets = new ServiceTargets(scenario);
        var process = _process.Read(parsed);
        var plan = _run.Plan(parsed, Launcher.Diagnose, scenario);

        using var session = ToolSession.Open(plan, _run.Folder(parsed));
        using var diagnosis = new DiagnoseSession(process, targets, blame, NeedsWholeDrain(parsed, plan), session.Log);
        session.JudgeSoFar = diagnosis.JudgeSoFar;
        var results = new ScenarioRunner(session.Log, diagnosis.Open).Run(plan.Scenario, session.Cancellation);
        return session.Finish(diagnosis.Finish(results));
    }

    private int DiagnoseFile(ParseResult parsed, string path, Blame blame)
    {
        if (_request.AreGiven(parsed) || _load.Options.Any(parsed.IsGiven))
        {
            throw UserException.BadInput($"These flags shape a load, which needs a process. {ProcessFlags.HowToName}");
        }

        var recording = EvidenceFile.Read(path, blame.Own) ?? throw UserException.BadInput(
            $"{path} is no dump or .nettrace, and has no stacks from dotnet-stack report or clrstack -all. "
                + $"If it is a scenario, it needs a process. {ProcessFlags.HowToName}");
        var plan = _run.Plan(parsed, Launcher.Diagnose, new Scenario { Name = Path.GetFileName(path), Phases = [] });
        using var session = ToolSession.Open(plan with { Repeats = 1 }, _run.Folder(parsed));
        var diagnosis = StarvationAnalyzer.Analyze(recording, TimeRange.All, blame.Allowed);
        return session.Finish(session.Log.Snapshot() with
        {
            Complete = true,
            Diagnosis = diagnosis with { RecommendedMinThreads = Stopgap.MinThreads(diagnosis, phases: []) },
        });
    }

    private bool NeedsWholeDrain(ParseResult parsed, RunPlan plan) =>
        _load.Options.Any(option => option.Name == "--drain" && parsed.IsGiven(option))
        || plan.Scenario.Phases.Any(phase => phase.Drain != Phase.DefaultDrain)
        || plan.Scenario.FailIf.Select(Gate.Parse).Any(gate => gate is FigureGate);

    private Scenario ReadScenario(ParseResult parsed, string? urlOrFile)
    {
        if (File.Exists(urlOrFile) && EvidenceFile.IsOne(urlOrFile))
        {
            throw UserException.BadInput($"{urlOrFile} is a dump, a trace or stacks, so leave out the process.");
        }

        var load = _load.Read(parsed);
        if (urlOrFile is not null)
        {
            return _request.ReadScenario(parsed, load, urlOrFile);
        }

        if (load.ShapesLoad || _request.AreGiven(parsed))
        {
            throw UserException.BadInput("These flags shape a load, but there is no URL to send it to.");
        }

        return new Scenario { Phases = [Phase.Watching(load.FromFlags.Duration)] };
    }
}
