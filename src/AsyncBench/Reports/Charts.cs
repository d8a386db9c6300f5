using AsyncBench.Core.Results;
using OxyPlot;
using OxyPlot.Axes;
using OxyPlot.Series;

namespace AsyncBench.Reports;

/// <param name="Svg">Markup for a page, in the page's own text colour.</param>
internal sealed record Chart(string Title, string Svg);

/// <summary>
/// What each chart shows. Phases are laid over each other from their starts, so that they compare at a glance.
/// </summary>
internal static class Charts
{
    /// <summary>Throughput above threads, as a file of its own.</summary>
    public static string Overview(IReadOnlyList<Series> series)
    {
        var hasThreads = series.Any(line => line.Phase.PeakThreads is not null);
        var model = Svg.Model(TimeAxis(series));
        model.Axes.Add(
            Svg.Style(
                new LinearAxis
                {
                    Key = "rate",
                    Title = "requests per second",
                    StartPosition = hasThreads ? 0.46 : 0,
                }
            )
        );
        AddThroughput(model, series, "rate", named: true);
        if (hasThreads)
        {
            model.Axes.Add(
                Svg.Style(
                    new LinearAxis
                    {
                        Key = "threads",
                        Title = "pool threads",
                        EndPosition = 0.38,
                        MinimumMajorStep = 1,
                    }
                )
            );
            AddLines(model, series, Highest(sample => sample.Threads), "threads");
        }

        model.Legends.Add(Svg.Legend());
        return Svg.Document(model, width: 760, height: 400 + (8 * series.Count));
    }

    public static IEnumerable<Chart> ForPage(IReadOnlyList<Series> series, bool withProcess)
    {
        var throughput = Svg.Model(TimeAxis(series), Svg.Style(new LinearAxis()));
        AddThroughput(throughput, series, axis: null, named: false);
        List<(string Title, PlotModel Model)> charts =
        [
            ("Requests per second", throughput),
            ("Pool threads", OverTime(series, sample => sample.Threads, new LinearAxis { MinimumMajorStep = 1 })),
            (
                "Work waiting for a thread",
                OverTime(
                    series,
                    sample => sample.QueueLength,
                    new LinearAxis { MinimumMajorStep = 1, MinimumRange = 1 }
                )
            ),
            ("Median latency", OverTime(series, sample => sample.P50Ms, Svg.LatencyAxis())),
            ("99th percentile of latency", OverTime(series, sample => sample.P99Ms, Svg.LatencyAxis())),
            ("Latency by percentile", LatencyCharts.Percentiles(series)),
            ("Where the mean latency went", LatencyCharts.TimeSplits(series)),
        ];
        if (withProcess)
        {
            charts.Add(
                (
                    "The service's CPU, in cores",
                    OverTime(series, sample => sample.CpuCores, new LinearAxis { MinimumRange = 1 })
                )
            );
            charts.Add(
                (
                    "Lock contentions per sample",
                    OverTime(
                        series,
                        sample => sample.LockContentions,
                        new LinearAxis { MinimumMajorStep = 1, MinimumRange = 1 }
                    )
                )
            );
            charts.Add(
                (
                    "GC pauses per sample, in ms",
                    OverTime(series, sample => sample.GcPauseMs, new LinearAxis { MinimumRange = 1 })
                )
            );
        }

        return charts
            .Where(chart => chart.Model.Series.Count > 0)
            .Select((chart, index) => new Chart(chart.Title, Svg.Inline(chart.Model, chart.Title, index)));
    }

    private static LinearAxis TimeAxis(IReadOnlyList<Series> series) =>
        Svg.Style(
            new LinearAxis
            {
                Position = AxisPosition.Bottom,
                Title = "seconds into the phase",
                Maximum = Math.Max(1, series.Select(line => line.Phase.Seconds).DefaultIfEmpty().Max()) * 1.02,
            }
        );

    private static Func<List<Sample>, double?> Highest(Func<Sample, double?> read) => slice => slice.Max(read);

    private static PlotModel OverTime(IReadOnlyList<Series> series, Func<Sample, double?> read, Axis axis)
    {
        var model = Svg.Model(TimeAxis(series), Svg.Style(axis));
        AddLines(model, series, Highest(read), axis: null);
        return model;
    }

    private static void AddThroughput(PlotModel model, IReadOnlyList<Series> series, string? axis, bool named)
    {
        var end = series.Select(line => line.Phase.Seconds).DefaultIfEmpty().Max();
        foreach (
            var (index, ideal) in series
                .Select(line => line.Phase.IdealRequestsPerSecond)
                .OfType<double>()
                .Distinct()
                .Index()
        )
        {
            model.Series.Add(
                new LineSeries
                {
                    Title = named && index == 0 ? "ideal" : null,
                    Color = Svg.Ink,
                    StrokeThickness = 1,
                    YAxisKey = axis,
                    Points = { new DataPoint(0, ideal), new DataPoint(end, ideal) },
                }
            );
        }

        AddLines(model, series, Series.Throughput, axis, named);
    }

    private static void AddLines(
        PlotModel model,
        IReadOnlyList<Series> series,
        Func<List<Sample>, double?> read,
        string? axis,
        bool named = false
    )
    {
        foreach (var line in series)
        {
            // A slice without a value is left out. A line then bridges it, which beats a row of lone points.
            Svg.AddLine(
                model,
                line,
                axis,
                named,
                from slice in line.Slices
                let value = read(slice)
                where value is not null
                select new DataPoint(slice[^1].Seconds, value.Value)
            );
        }
    }
}
