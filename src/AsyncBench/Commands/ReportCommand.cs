using System.CommandLine;
using AsyncBench.Cli.Flags;
using AsyncBench.Cli.Session;
using AsyncBench.Cli.Wording;
using AsyncBench.Common;
using AsyncBench.Common.CommandLine;
using AsyncBench.Core.Analysis;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;
using AsyncBench.Reports;

namespace AsyncBench.Commands;

internal sealed class ReportCommand
{
    private readonly Argument<string?> _results =
        Arguments.Required("RESULTS", "A results.json, or the folder that holds it.");
    private readonly Option<string?> _baseline = Flag.Text("--baseline RESULTS", "An earlier run to compare with.");
    private readonly Option<string?> _out =
        Flag.Text("--out DIR", "The folder for the reports. [default: beside the results]");
    private readonly Option<Gate[]> _gates = RunFlags.GateFlag();

    public Command Build()
    {
        var command = new Command("report", "Render a saved run again, or compare it with an earlier one.");
        command.Add(_results);
        command.AddOptions(_baseline, _out, _gates);
        command.SetAction(Run);
        return command;
    }

    private int Run(ParseResult parsed)
    {
        var given = parsed.GetRequiredValue(_results);
        var path = Path.GetFullPath(ResultsFile.Locate(string.IsNullOrEmpty(given) ? "." : given));
        var results = ResultsFile.Read(path);
        var baseline = parsed.GetValue(_baseline) is { } earlier ? ResultsFile.Read(earlier) : null;
        var gates = parsed.GetValue(_gates) ?? [];
        if (gates.Length > 0)
        {
            results = Sentences.AddTo(Gates.Judge(results, gates));
        }

        var report = new Report(results, baseline);
        var folder = OpenFolder(path, parsed.GetValue(_out), results.Launcher);
        ReportFiles.Save(report, folder);
        Terminal.Print($"{PlainText.Render(report.Sections)}\nSaved to {folder.FullPath}");

        // Only the gates of this command decide its exit code, not how the saved run itself ended.
        var hasFailed = gates.Length > 0 && results.Gates.Any(gate => !gate.Passed);
        return hasFailed ? Conclusion.Print(results with { Interrupted = false }) : (int)ExitCode.Success;
    }

    /// <summary>This run's reports may be replaced. Another run's reports and the user's files may not.</summary>
    private static ResultsFolder OpenFolder(string resultsPath, string? chosen, Launcher launcher)
    {
        var besideResults = Path.GetFileName(resultsPath) == ResultsFile.Name
            ? Path.GetDirectoryName(resultsPath)!
            : $"{Path.ChangeExtension(resultsPath, null)}-report";
        var folder = ResultsFolder.Open(chosen ?? besideResults);
        if (folder.ResultsPath != resultsPath && File.Exists(folder.ResultsPath))
        {
            throw UserException.BadInput(
                $"{folder.FullPath} holds the results of another run. Choose another folder with --out.");
        }

        if (ReportFiles.FindForeignFile(folder, launcher) is { } foreign)
        {
            throw UserException.BadInput(
                $"{foreign} is not a report of asyncbench, and would be replaced. "
                    + "Move it, or choose another folder with --out.");
        }

        return folder;
    }
}
