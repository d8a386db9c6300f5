using System.Text;
using AsyncBench.Core.Output;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using Microsoft.AspNetCore.Components;
using Microsoft.AspNetCore.Components.Web;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Logging.Abstractions;

namespace AsyncBench.Reports;

/// <summary>
/// A run as it is shown and shared. It is a function of the results alone, so a saved run renders again.
/// </summary>
public sealed class Report(RunResults results, RunResults? baseline = null)
{
    private static readonly (string Name, Func<Report, string> Render)[] Files =
    [
        ("report.html", report => report.Html()),
        ("summary.md", Markdown.Render),
        ("chart.svg", report => Charts.Overview(report.Series)),
        ("samples.csv", report => Spreadsheets.Samples(report.Results)),
        ("summary.csv", report => Spreadsheets.JMeterSummary(report.Results)),
    ];

    public RunResults Results => results;

    public string Title => $"AsyncBench: {results.Scenario.Name ?? $"{results.Launcher}".ToLowerInvariant()}";

    /// <summary>The summary as a terminal shows it, with the findings last.</summary>
    public IReadOnlyList<Section> Sections { get; } =
    [.. Summary.Of(results), .. baseline is null ? [] : BaselineComparison.Of(results, baseline)];

    /// <summary>What a page leads with.</summary>
    public IEnumerable<Section> Findings => Sections.Where(section => section.IsFinding);

    public IEnumerable<Section> Details => Sections.Where(section => !section.IsFinding).Concat(Setup.Of(results));

    internal IReadOnlyList<Series> Series { get; } = Reports.Series.Of(results, baseline);

    /// <summary>A run as the tool makes it: with the live view in a terminal, and saved with its reports.</summary>
    public static Measurement Measurement(RunPlan plan) =>
        new(plan)
        {
            View = LiveView.IsAvailable ? new LiveView(plan).Show : null,
            Reports = ([.. Files.Select(file => file.Name)], (results, folder) => new Report(results).Save(folder)),
        };

    public void Save(ResultsFolder folder)
    {
        foreach (var (name, render) in Files)
        {
            folder.Write(name, file => file.Write(Encoding.UTF8.GetBytes(render(this))));
        }
    }

    /// <summary>Razor escapes every value that the page does not mark as markup.</summary>
    private string Html()
    {
        using var services = new ServiceCollection().BuildServiceProvider();
        using var renderer = new HtmlRenderer(services, NullLoggerFactory.Instance);
        var parameters = ParameterView.FromDictionary(new Dictionary<string, object?> { [nameof(Page.Report)] = this });
        return renderer
            .Dispatcher.InvokeAsync(async () => (await renderer.RenderComponentAsync<Page>(parameters)).ToHtmlString())
            .GetAwaiter()
            .GetResult();
    }
}
