using AsyncBench.Cli.Session;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Reports;

namespace AsyncBench.Commands;

internal static class ToolSession
{
    /// <summary>Opens a session that shows the live view in a terminal, and saves reports with its results.</summary>
    public static ConsoleSession Open(RunPlan plan, string? folder)
    {
        var hasBars = LiveView.IsAvailable && plan.Launcher != Launcher.Scan;
        var output = new RunOutput(folder)
        {
            View = hasBars ? new LiveView(plan, TimeProvider.System).Show : null,
            ReportFiles = ReportFiles.NamesFor(plan.Launcher),
            SaveReports = (results, claimed) => ReportFiles.Save(new Report(results), claimed),
        };
        return ConsoleSession.Open(plan, output);
    }
}
