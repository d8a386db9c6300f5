using System.Globalization;
using System.Xml.Linq;
using AsyncBench.Core.Output;
using OxyPlot;
using OxyPlot.Axes;
using OxyPlot.Legends;
using OxyPlot.Series;

namespace AsyncBench.Reports;

/// <summary>
/// How every chart looks, and how it becomes SVG. OxyPlot writes through an XML writer, so labels stay text.
/// </summary>
internal static class Svg
{
    public static readonly OxyColor Ink = OxyColor.FromRgb(51, 51, 51);

    private const string InkInMarkup = "rgb(51,51,51)";
    private const int PageWidth = 440;
    private const int PageHeight = 270;

    public static PlotModel Model(params IEnumerable<Axis> axes)
    {
        var model = new PlotModel
        {
            Culture = CultureInfo.InvariantCulture,
            DefaultFont = "Helvetica, Arial, sans-serif",
            DefaultFontSize = 14,
            TextColor = Ink,
            PlotAreaBorderThickness = new OxyThickness(0),
            Padding = new OxyThickness(8, 10, 14, 4),
        };
        axes.ToList().ForEach(model.Axes.Add);
        return model;
    }

    public static T Style<T>(T axis)
        where T : Axis
    {
        (axis.MajorGridlineStyle, axis.MajorGridlineColor, axis.TickStyle) = (
            LineStyle.Solid,
            OxyColor.FromArgb(60, 128, 128, 128),
            TickStyle.None
        );
        (axis.MaximumPadding, axis.AxisTitleDistance, axis.IntervalLength) = (0.05, 8, axis.IsHorizontal() ? 70 : 45);
        axis.LabelFormatter ??= value => Text.Number(value);
        if (axis is not LogarithmicAxis)
        {
            (axis.Minimum, axis.AbsoluteMinimum) = (0, 0);
        }

        return axis;
    }

    public static LogarithmicAxis LatencyAxis() => new() { LabelFormatter = ms => Text.Ms(ms), MinimumPadding = 0.05 };

    public static Legend Legend() =>
        new()
        {
            LegendPlacement = LegendPlacement.Outside,
            LegendPosition = LegendPosition.TopLeft,
            LegendOrientation = LegendOrientation.Horizontal,
            LegendSymbolLength = 28,
            LegendFontSize = 13,
            LegendMargin = 0,
        };

    public static void AddLine(PlotModel model, Series line, string? axis, bool named, IEnumerable<DataPoint> points)
    {
        var drawn = new LineSeries
        {
            Title = named ? Label(line.Name, 48) : null,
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

    /// <summary>
    /// A name cut to a length, without the characters that XML cannot hold or that OxyPlot reads as sub- and
    /// superscripts.
    /// </summary>
    public static string Label(string name, int length)
    {
        var letters = PlainText
            .Safe(name)
            .EnumerateRunes()
            .Where(letter => letter.Value is not (0xFFFE or 0xFFFF))
            .ToList();
        var label = letters.Count <= length ? string.Concat(letters) : $"{string.Concat(letters[..(length - 1)])}…";
        return label.Replace("^{", "^ {", StringComparison.Ordinal).Replace("_{", "_ {", StringComparison.Ordinal);
    }

    /// <summary>
    /// A file of its own. It has a white ground, since it cannot know the page that it will be shown on.
    /// </summary>
    public static string Document(PlotModel model, int width, int height)
    {
        model.Background = OxyColors.White;
        return Export(model, width, height).ToString(SaveOptions.DisableFormatting);
    }

    /// <summary>Markup that scales with the page and takes its text colour.</summary>
    /// <param name="number">Keeps the ids of the page's charts apart.</param>
    public static string Inline(PlotModel model, string title, int number)
    {
        var svg = Export(model, PageWidth, PageHeight);
        foreach (var attribute in svg.Descendants().Attributes())
        {
            attribute.Value = attribute
                .Value.Replace(InkInMarkup, "currentColor", StringComparison.Ordinal)
                .Replace("clipPath", $"clip{number}-", StringComparison.Ordinal);
        }

        svg.Add(new XAttribute("role", "img"), new XAttribute("aria-label", title));
        return svg.ToString(SaveOptions.DisableFormatting);
    }

    private static XElement Export(PlotModel model, int width, int height)
    {
        var svg = XElement.Parse(
            SvgExporter.ExportToString(model, width, height, isDocument: true, new TextMeasurer())
        );
        svg.SetAttributeValue("viewBox", $"0 0 {width} {height}");
        return svg;
    }

    /// <summary>
    /// OxyPlot's own measure is of Times in points, which is too narrow for a browser's Helvetica and cuts labels off.
    /// </summary>
    private sealed class TextMeasurer() : PdfRenderContext(1, 1, OxyColors.Undefined)
    {
        public override OxySize MeasureText(string text, string fontFamily, double fontSize, double fontWeight) =>
            new(
                fontSize
                    * text.Sum(letter =>
                        letter >= '\u2E80' ? 1
                        : char.IsLetterOrDigit(letter) ? 0.58
                        : 0.34
                    ),
                fontSize * 1.2
            );
    }
}
