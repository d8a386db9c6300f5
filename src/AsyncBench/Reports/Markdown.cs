using System.Text.RegularExpressions;
using AsyncBench.Core.Output;

namespace AsyncBench.Reports;

/// <summary>summary.md, for a pull request.</summary>
internal static partial class Markdown
{
    public static string Render(Report report) =>
        string.Join(
            "\n\n",
            (string[])
                [
                    $"## {Escape(report.Title)}",
                    .. report.Findings.SelectMany(Render),
                    "![Requests per second and pool threads over time](chart.svg)",
                    .. report.Details.SelectMany(Render),
                ]
        ) + "\n";

    /// <summary>
    /// Text that makes no markup, link or mention. A word joiner is the one thing that keeps GitHub from mentioning
    /// @name.
    /// </summary>
    internal static string Escape(string text) =>
        Special().Replace(PlainText.Safe(text).Trim(), @"\$0").Replace("@", "@&#8288;", StringComparison.Ordinal);

    private static IEnumerable<string> Render(Section section) =>
        section.Blocks.Select(Render).Prepend($"### {Escape(section.Title)}");

    private static string Render(Block block) =>
        string.Join(
            '\n',
            block switch
            {
                Paragraph paragraph => [Escape(paragraph.Text)],
                Bullets bullets => bullets.Items.Select(item => $"- {Escape(item)}"),
                Code code when Fence(code) is var fence => [fence, .. code.Lines.Select(PlainText.Safe), fence],
                Table table =>
                [
                    Row(table.Headers),
                    $"| ---{string.Concat(table.Headers.Skip(1).Select(_ => " | ---:"))} |",
                    .. table.Rows.Select(Row),
                ],
                _ => throw new ArgumentOutOfRangeException(nameof(block)),
            }
        );

    private static string Row(IEnumerable<string> cells) => $"| {string.Join(" | ", cells.Select(Escape))} |";

    private static string Fence(Code code) =>
        new('`', 3 + code.Lines.Select(line => line.Count('`')).DefaultIfEmpty().Max());

    // Inline markup anywhere, list markers at the start, and what turns text into a link or an emoji.
    [GeneratedRegex(@"[\\`*_\[\]<>|~&$#]|^[-+=]|(?<=^\d+)[.)]|:(?=//|\w+:)|(?<=www)\.", RegexOptions.IgnoreCase)]
    private static partial Regex Special();
}
