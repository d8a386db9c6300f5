using AsyncBench.Cli.Wording;
using AsyncBench.Common;
using AsyncBench.Core.Results;

namespace AsyncBench.Diagnosing;

/// <summary>A team's known blockers, one to a line.</summary>
internal static class AllowFile
{
    public const string Name = "allow.txt";

    private const int MaxMebibytes = 1;
    public const string Heading =
        "# Known blockers, which gates pass over with --allow-file. Delete a line once it is fixed.";

    public static string Render(IEnumerable<Blocker> blockers)
    {
        var entries = blockers.Select(blocker => PlainText.Safe($"{AllowEntry.For(blocker)}"));
        return string.Join('\n', [Heading, .. entries.Distinct().Order(StringComparer.Ordinal), ""]);
    }

    /// <summary>Only whole entries: a stray word, as a pattern, would allow far too much.</summary>
    public static List<string> Read(string path)
    {
        var lines = TextFile.Lines(TextFile.Read(path, MaxMebibytes)).Select(line => line.Trim());
        var entries = lines.Index().Where(line => line.Item is not ("" or ['#', ..])).ToList();
        foreach (var (index, text) in entries)
        {
            if (AllowEntry.Parse(text) is null)
            {
                throw UserException.BadInput(
                    $"{path}, line {index + 1}: write a method and its wait, as in 'Shop.Orders.Load -> Task.Wait', "
                        + "or start a comment with #.");
            }
        }

        return entries.ConvertAll(line => line.Item);
    }
}
