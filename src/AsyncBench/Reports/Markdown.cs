using System.Text.RegularExpressions;
using AsyncBench.Cli.Wording;

namespace AsyncBench.Reports;

/// <summary>summary.md, for a pull request.</summary>
internal static partial class Markdown
{
    public static string Render(Report report)
    {
        List<string> blocks =
        [
            $"## {Escape(report.Title)}",
            .. report.Findings.SelectMany(Render),
            .. report.Series.Count == 0 ? [] : new[] { "![Requests per second and pool threads over time](chart.svg)" },
            .. report.Details.SelectMany(Render),
        ];
        return string.Join("\n\n", blocks) + "\n";
    }

    /// <summary>
    /// Text that makes no markup, link or mention. A word joiner is the one thing that keeps GitHub from mentioning
    /// @name.
    /// </summary>
    private static string Escape(string text) =>
        Special().Replace(PlainText.Safe(text).Trim(), @"\$0").Replace("@", "@&#8288;", StringComparison.Ordinal);

    private static IEnumerable<string> Render(Section section) =>
        section.Blocks.Select(Render).Prepend($"### {Escape(section.Title)}");

    private static string Render(Block block) =>
        block switch
        {
            Paragraph paragraph => Escape(paragraph.Text),
            Bullets bullets => string.Join('\n', bullets.Items.Select(item => $"- {Escape(item)}")),
            Code code => Render(code),
            Table table => Render(table),
            _ => throw new ArgumentOutOfRangeException(nameof(block)),
        };

    private static string Render(Code code)
    {
        // The fence is longer than any run of backticks inside it, which would otherwise end the block.
        var mostBackticks = code.Lines.Select(line => line.Count('`')).DefaultIfEmpty().Max();
        var fence = new string('`', 3 + mostBackticks);
        return string.Join('\n', [fence, .. code.Lines.Select(PlainText.Safe), fence]);
    }

    private static string Render(Table table)
    {
        var last = table.EndsInText ? "---" : "---:";
        var alignment = $"| ---{string.Concat(table.Headers.Skip(2).Select(_ => " | ---:"))} | {last} |";
        return string.Join('\n', [Row(table.Headers), alignment, .. table.Rows.Select(Row)]);
    }

    private static string Row(IEnumerable<string> cells) => $"| {string.Join(" | ", cells.Select(Escape))} |";

    // Inline markup anywhere, list markers at the start, and what turns text into a link or an emoji.
    [GeneratedRegex(@"[\\`*_\[\]<>|~&$#]|^[-+=]|(?<=^\d+)[.)]|:(?=//|\w+:)|(?<=www)\.", RegexOptions.IgnoreCase)]
    private static partial Regex Special();
}
