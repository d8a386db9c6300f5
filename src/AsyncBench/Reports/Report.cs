using AsyncBench.Cli.Wording;
using AsyncBench.Core.Results;

namespace AsyncBench.Reports;

/// <summary>A run as it is shown and shared. It depends on the results alone, so a saved run renders again.</summary>
public sealed class Report
{
    public Report(RunResults results, RunResults? baseline = null)
    {
        Results = results;
        Series = Reports.Series.Of(results, baseline);
        var comparison = baseline is null ? [] : BaselineComparison.Of(results, baseline);
        Sections = [.. Summary.Of(results), .. comparison];
    }

    public RunResults Results { get; }

    public string Title => $"AsyncBench: {Results.Scenario.Name ?? $"{Results.Launcher}".ToLowerInvariant()}";

    /// <summary>The summary as a terminal shows it.</summary>
    public IReadOnlyList<Section> Sections { get; }

    /// <summary>What a page leads with.</summary>
    public IEnumerable<Section> Findings => Sections.Where(section => section.IsFinding);

    public IEnumerable<Section> Details =>
    [
        .. BlockerSummary.WithStacks(Results.Diagnosis?.Blockers ?? []),
        .. Sections.Where(section => !section.IsFinding),
        .. Setup.Of(Results),
    ];

    internal IReadOnlyList<Series> Series { get; }
}
