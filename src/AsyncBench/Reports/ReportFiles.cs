using System.Text;
using AsyncBench.Cli.Session;
using AsyncBench.Common;
using AsyncBench.Core.Results;
using AsyncBench.Diagnosing;
using Microsoft.AspNetCore.Components;
using Microsoft.AspNetCore.Components.Web;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Logging.Abstractions;

namespace AsyncBench.Reports;

/// <summary>The files that are made from results.json.</summary>
internal static class ReportFiles
{
    private const string SamplesFile = "samples.csv";
    private const string JMeterFile = "summary.csv";

    /// <summary>Enough to find each signature. That of chart.svg follows the grid lines of its first axis.</summary>
    private const int SignatureSearchLength = 64 * 1024;

    private static readonly ReportFile[] Pages =
    [
        new("report.html", "<title>AsyncBench: ", report => RenderHtml<Page>(nameof(Page.Report), report)),
        new("summary.md", "## AsyncBench: ", Markdown.Render),
    ];

    private static readonly ReportFile[] OfScan =
    [
        .. Pages,
        new(AllowFile.Name, AllowFile.Heading, report => AllowFile.Render(report.Results.Diagnosis?.Blockers ?? [])),
    ];

    private static readonly ReportFile[] OfLoad =
    [
        .. Pages,
        new("chart.svg", Charts.TimeAxisTitle, report => Charts.Overview(report.Series)),
        new(SamplesFile, "phase,repeat,seconds,lengthSeconds,", report => Spreadsheets.Samples(report.Results)),
        new(JMeterFile, "Label,# Samples,", report => Spreadsheets.JMeterSummary(report.Results)),
    ];

    public static IReadOnlyList<string> NamesFor(Launcher launcher) => [.. Of(launcher).Select(file => file.Name)];

    public static void Save(Report report, ResultsFolder folder)
    {
        foreach (var file in Of(report.Results.Launcher))
        {
            folder.Write(file.Name, stream => stream.Write(Encoding.UTF8.GetBytes(file.Render(report))));
        }
    }

    /// <summary>The path of a file that has a report's name but is someone else's; null if there is none.</summary>
    public static string? FindForeignFile(ResultsFolder folder, Launcher launcher)
    {
        // JMeter's own summary.csv looks exactly like ours, but has no samples.csv beside it.
        if (File.Exists(folder.PathOf(JMeterFile)) && !File.Exists(folder.PathOf(SamplesFile)))
        {
            return folder.PathOf(JMeterFile);
        }

        var foreign = Of(launcher).FirstOrDefault(file => IsForeign(folder.PathOf(file.Name), file.Signature));
        return foreign is null ? null : folder.PathOf(foreign.Name);
    }

    private static ReportFile[] Of(Launcher launcher) => launcher == Launcher.Scan ? OfScan : OfLoad;

    public static bool IsForeign(string path, string signature)
    {
        if (!File.Exists(path))
        {
            return false;
        }

        try
        {
            using var reader = new StreamReader(path);
            var start = new char[SignatureSearchLength];
            var text = start.AsSpan(0, reader.ReadBlock(start));

            // A user's page may quote our summary further down, so a text file must start with its signature.
            var isMarkup = Path.GetExtension(path) is ".html" or ".svg";
            var isOurs = isMarkup ? text.Contains(signature, StringComparison.Ordinal) : text.StartsWith(signature);
            return !isOurs;
        }
        catch (Exception fault) when (FileErrors.Matches(fault))
        {
            return true;
        }
    }

    /// <summary>Razor escapes every value that the page does not mark as markup.</summary>
    public static string RenderHtml<TPage>(string parameter, object value)
        where TPage : IComponent
    {
        using var services = new ServiceCollection().BuildServiceProvider();
        using var renderer = new HtmlRenderer(services, NullLoggerFactory.Instance);
        var parameters = new Dictionary<string, object?> { [parameter] = value };
        var rendering = renderer.Dispatcher.InvokeAsync(async () =>
        {
            var page = await renderer.RenderComponentAsync<TPage>(ParameterView.FromDictionary(parameters));
            return page.ToHtmlString();
        });
        return rendering.GetAwaiter().GetResult();
    }

    /// <param name="Signature">Text that tells the file from a user's file of the same name.</param>
    private sealed record ReportFile(string Name, string Signature, Func<Report, string> Render);
}
