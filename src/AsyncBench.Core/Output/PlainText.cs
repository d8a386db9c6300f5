using System.Text;

namespace AsyncBench.Core.Output;

/// <summary>Renders a summary for a terminal of 80 columns.</summary>
public static class PlainText
{
    public const int Width = 80;

    public static string Render(IEnumerable<Section> sections) =>
        string.Concat(
            sections
                .SelectMany(section => (string[])["", Safe(section.Title), .. section.Blocks.SelectMany(Render)])
                .Select(line => line + Environment.NewLine)
        );

    /// <summary>Text without control characters, which a terminal would obey.</summary>
    public static string Safe(string text) =>
        string.Concat(text.Select(character => char.IsControl(character) ? ' ' : character));

    public static IEnumerable<string> Wrap(string text, string firstIndent = "", string indent = "")
    {
        var (line, isEmpty) = (new StringBuilder(firstIndent), true);
        foreach (var word in Safe(text).Split(' ', StringSplitOptions.RemoveEmptyEntries))
        {
            if (!isEmpty && line.Length + 1 + word.Length >= Width)
            {
                yield return line.ToString();
                (line, isEmpty) = (line.Clear().Append(indent), true);
            }

            line.Append(isEmpty ? "" : " ").Append(word);
            isEmpty = false;
        }

        yield return line.ToString();
    }

    private static IEnumerable<string> Render(Block block) =>
        block switch
        {
            Paragraph paragraph => Wrap(paragraph.Text, "  ", "  "),
            Bullets bullets => bullets.Items.SelectMany(item => Wrap(item, "  - ", "    ")),
            Code code => code.Lines.Select(line => $"    {Safe(line)}"),
            Table table => Render(table),
            _ => throw new ArgumentOutOfRangeException(nameof(block)),
        };

    private static IEnumerable<string> Render(Table table)
    {
        var rows = table.Rows.Prepend(table.Headers).Select(row => row.Select(Safe).ToList()).ToList();
        var widths = table.Headers.Select((_, column) => rows.Max(row => row[column].Length) + 2).ToList();
        var nameWidth = Math.Clamp(Width - 1 - widths.Skip(1).Sum(), 0, widths[0]);
        var namesFit = widths[0] == nameWidth;
        foreach (var (row, index) in rows.Select((row, index) => (row, index)))
        {
            // Names that do not fit beside their figures each get a line of their own.
            var figures = string.Concat(row.Zip(widths, (cell, width) => cell.PadLeft(width)).Skip(1));
            if (!namesFit && index > 0 && row[0].Length > 0)
            {
                yield return $"  {row[0]}";
            }

            yield return ((namesFit ? $"  {row[0]}" : "").PadRight(nameWidth) + figures).TrimEnd();
        }
    }
}
