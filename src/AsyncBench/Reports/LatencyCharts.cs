using AsyncBench.Core.Output;
using AsyncBench.Core.Results;
using OxyPlot;
using OxyPlot.Axes;
using OxyPlot.Legends;
using OxyPlot.Series;

namespace AsyncBench.Reports;

/// <summary>The charts of a phase's latency as a whole.</summary>
internal static class LatencyCharts
{
    /// <summary>The colours differ in lightness, and are none of the phases'.</summary>
    private static readonly (string Title, string Color, Func<TimeSplit, double> Read)[] SplitParts =
    [
        ("before handler", "#7A55C7", split => split.BeforeHandler),
        ("connection", "#DDCC77", split => split.ConnectionWait),
        ("delay", "#9AA3AD", split => split.Delay),
        ("rest of handler", "#B03060", split => split.RestOfHandler),
    ];

    /// <summary>Each step along the axis adds a nine, so that the tail gets as much room as the bulk.</summary>
    public static PlotModel Percentiles(IReadOnlyList<Series> series)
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
        var model = Svg.Model(nines, Svg.Style(Svg.LatencyAxis()));
        foreach (var line in series)
        {
            var (histogram, total) = (line.Phase.Histogram, 0L);
            var ranks = histogram.Counts.Select(count => total += count).ToList();
            Svg.AddLine(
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

    public static PlotModel TimeSplits(IReadOnlyList<Series> series)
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

        var legend = Svg.Legend();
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
