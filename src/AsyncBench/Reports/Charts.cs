using AsyncBench.Core.Output;
using AsyncBench.Core.Results;
using OxyPlot;
using OxyPlot.Axes;
using OxyPlot.Legends;
using OxyPlot.Series;

namespace AsyncBench.Reports;

/// <param name="Svg">Markup for a page, in the page's own text colour.</param>
internal sealed record Chart(string Title, string Svg);

/// <summary>
/// What each chart shows. Phases are laid over each other from their starts, so that they compare at a glance.
/// </summary>
internal static class Charts
{
    /// <summary>The colours differ in lightness, and are none of the phases'.</summary>
    private static readonly (string Title, string Color, Func<TimeSplit, double> Read)[] SplitParts =
    [
        ("before handler", "#7A55C7", split => split.BeforeHandler),
        ("connection", "#DDCC77", split => split.ConnectionWait),
        ("delay", "#9AA3AD", split => split.Delay),
        ("rest of handler", "#B03060", split => split.RestOfHandler),
    ];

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

        model.Legends.Add(Legend());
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
            ("Median latency", OverTime(series, sample => sample.P50Ms, LatencyAxis())),
            ("99th percentile of latency", OverTime(series, sample => sample.P99Ms, LatencyAxis())),
            ("Latency by percentile", Percentiles(series)),
            ("Where the mean latency went", TimeSplits(series)),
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

    private static LogarithmicAxis LatencyAxis() => new() { LabelFormatter = ms => Text.Ms(ms), MinimumPadding = 0.05 };

    private static Legend Legend() =>
        new()
        {
            LegendPlacement = LegendPlacement.Outside,
            LegendPosition = LegendPosition.TopLeft,
            LegendOrientation = LegendOrientation.Horizontal,
            LegendSymbolLength = 28,
            LegendFontSize = 13,
            LegendMargin = 0,
        };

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
            AddLine(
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

    private static void AddLine(PlotModel model, Series line, string? axis, bool named, IEnumerable<DataPoint> points)
    {
        var drawn = new LineSeries
        {
            Title = named ? Svg.Label(line.Name, 48) : null,
            Color = line.Color,
            Dashes = line.Dashes,
            StrokeThickness = line.Thickness,
            MarkerFill = line.Color,
            MarkerSize = 3.5,
            YAxisKey = axis,
        };
        drawn.Points.AddRange(points);
        drawn.MarkerType = drawn.Points.Count < 3 ? MarkerType.Circle : MarkerType.None;
        if (drawn.Points.Count > 0)
        {
            model.Series.Add(drawn);
        }
    }

    /// <summary>Each step along the axis adds a nine, so that the tail gets as much room as the bulk.</summary>
    private static PlotModel Percentiles(IReadOnlyList<Series> series)
    {
        const double Step = 0.02,
            MostNines = 4;
        var nines = Svg.Style(
            new LinearAxis
            {
                Position = AxisPosition.Bottom,
                Title = "percentile",
                MajorStep = 1,
                MinimumRange = 1,
                LabelFormatter = count => FormattableString.Invariant($"{100 - (100 / Math.Pow(10, count)):0.##}%"),
            }
        );
        var model = Svg.Model(nines, Svg.Style(LatencyAxis()));
        foreach (var line in series)
        {
            var (histogram, total) = (line.Phase.Histogram, 0L);
            var ranks = histogram.Counts.Select(count => total += count).ToList();
            AddLine(
                model,
                line,
                axis: null,
                named: false,
                from step in Enumerable.Range(
                    0,
                    total <= 0 ? 0 : 1 + (int)(Math.Min(MostNines, Math.Log10(total)) / Step)
                )
                let found = ranks.BinarySearch((long)Math.Ceiling(total * (1 - Math.Pow(10, -step * Step))))
                select new DataPoint(
                    step * Step,
                    Math.Max(0.001, histogram.Ms[Math.Min(found < 0 ? ~found : found, ranks.Count - 1)])
                )
            );
        }

        return model;
    }

    private static PlotModel TimeSplits(IReadOnlyList<Series> series)
    {
        var split = series.Where(line => line.Phase.TimeSplitMs is not null).ToList();
        var names = new CategoryAxis
        {
            Position = AxisPosition.Left,
            StartPosition = 1,
            EndPosition = 0,
            TickStyle = TickStyle.None,
            GapWidth = 0.5,
            FontSize = 12,
        };
        names.Labels.AddRange(split.Select(line => Svg.Label(line.Name, 26)));
        var model = Svg.Model(
            names,
            Svg.Style(
                new LinearAxis { Position = AxisPosition.Bottom, LabelFormatter = ms => ms == 0 ? "0" : Text.Ms(ms) }
            )
        );
        foreach (var (title, color, read) in split.Count == 0 ? [] : SplitParts)
        {
            var bars = new BarSeries
            {
                Title = title,
                IsStacked = true,
                FillColor = OxyColor.Parse(color),
            };
            bars.Items.AddRange(split.Select(line => new BarItem(read(line.Phase.TimeSplitMs!))));
            model.Series.Add(bars);
        }

        var legend = Legend();
        (legend.LegendSymbolLength, legend.LegendFontSize, legend.LegendItemSpacing, legend.LegendPosition) = (
            12,
            12,
            10,
            LegendPosition.TopRight
        );
        model.Legends.Add(legend);
        return model;
    }
}
