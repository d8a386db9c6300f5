using System.Text;
using AsyncBench.Common;

namespace AsyncBench.Cli.Wording;

/// <summary>Renders a summary for a terminal of 80 columns.</summary>
public static class PlainText
{
    private const int Width = 80;
    private const int ColumnGap = 2;

    public static string Render(IEnumerable<Section> sections)
    {
        var text = new StringBuilder();
        foreach (var section in sections)
        {
            text.AppendLine().AppendLine(Safe(section.Title));
            foreach (var line in section.Blocks.SelectMany(Render))
            {
                text.AppendLine(line);
            }
        }

        return text.ToString();
    }

    /// <summary>Text without control characters, which a terminal would obey.</summary>
    public static string Safe(string text) =>
        string.Concat(text.Select(character => char.IsControl(character) ? ' ' : character));

    public static IEnumerable<string> Wrap(string text, string firstIndent = "", string indent = "")
    {
        // Masking comes first, or a line break could separate a secret from the word that marks it as one.
        var words = Safe(Secrets.Mask(text)).Split(' ', StringSplitOptions.RemoveEmptyEntries);
        var line = firstIndent + words.FirstOrDefault();
        foreach (var word in words.Skip(1))
        {
            if (line.Length + 1 + word.Length < Width)
            {
                line += $" {word}";
            }
            else
            {
                yield return line;
                line = indent + word;
            }
        }

        yield return line;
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
        var remarks = rows.ConvertAll(row => table.EndsInText ? $"  {row[^1]}" : "");
        var columns = table.Headers.Count - (table.EndsInText ? 1 : 0);
        var widths = Enumerable.Range(0, columns)
            .Select(column => rows.Max(row => row[column].Length) + ColumnGap)
            .ToList();
        var roomForNames = Math.Max(0, Width - 1 - widths.Skip(1).Sum());
        foreach (var (index, row) in rows.Index())
        {
            var name = $"  {row[0]}";
            var figures = string.Concat(row.Zip(widths, (cell, width) => cell.PadLeft(width)).Skip(1)) + remarks[index];
            if (widths[0] <= roomForNames)
            {
                yield return (name.PadRight(widths[0]) + figures).TrimEnd();
                continue;
            }

            // Names that do not fit beside their figures each get a line of their own.
            var isHeader = index == 0;
            if (!isHeader && row[0].Length > 0)
            {
                yield return name;
            }

            yield return (new string(' ', roomForNames) + figures).TrimEnd();
        }
    }
}
