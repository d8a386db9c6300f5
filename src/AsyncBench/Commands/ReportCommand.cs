using System.CommandLine;
using AsyncBench.Common.Hosting;
using AsyncBench.Core.CommandLine;
using AsyncBench.Core.Output;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Reports;

namespace AsyncBench.Commands;

internal static class ReportCommand
{
    public static Command Create()
    {
        var file = Arguments.Required("RESULTS", "A results.json, or the folder that holds it.");
        var baseline = Flag.Text("--baseline RESULTS", "An earlier run to compare with.");
        var output = Flag.Text("--out DIR", "The folder for the reports. [default: beside the results]");
        var gates = RunFlags.GateFlag();
        var command = new Command("report", "Render a saved run again, or compare it with an earlier one.")
        {
            file,
            baseline,
            output,
            gates,
        };

        command.SetAction(parsed =>
        {
            var path = Path.GetFullPath(
                ResultsFile.Locate(parsed.GetRequiredValue(file) is { Length: > 0 } given ? given : ".")
            );
            var results = ResultsFile.Read(path);
            var asked = parsed.GetValue(gates) ?? [];
            results =
                asked.Length == 0
                    ? results
                    : results with
                    {
                        Gates = [.. asked.SelectMany(gate => gate.Judge(results))],
                    };
            var report = new Report(
                results,
                parsed.GetValue(baseline) is { } earlier ? ResultsFile.Read(earlier) : null
            );

            var folder = ChooseFolder(path, parsed.GetValue(output));
            report.Save(folder);
            Console.WriteLine($"{PlainText.Render(report.Sections)}\nSaved to {folder.Path}");
            return asked.Length > 0 && results.Gates.Any(gate => !gate.Passed)
                ? Measurement.Conclude(results with { Interrupted = false })
                : 0;
        });
        return command;
    }

    /// <summary>
    /// A run's own reports may be replaced, since they can be made again. Those of another run may not.
    /// </summary>
    private static ResultsFolder ChooseFolder(string results, string? chosen)
    {
        var beside =
            Path.GetFileName(results) == ResultsFile.Name
                ? Path.GetDirectoryName(results)!
                : $"{Path.ChangeExtension(results, null)}-report";
        var folder = ResultsFolder.Reopen(chosen ?? beside);
        var theirs = Path.Combine(folder.Path, ResultsFile.Name);
        return theirs == results || !File.Exists(theirs)
            ? folder
            : throw UserException.BadInput(
                $"{folder.Path} holds the results of another run. Choose another folder with --out."
            );
    }
}
