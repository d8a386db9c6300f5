using AsyncBench.Core.Results;

namespace AsyncBench.Cli.Wording;

/// <summary>A scan's blockers in MSBuild's form, which editors and GitHub link to the line.</summary>
internal static class BuildWarnings
{
    private const string Code = "AB0001";

    /// <summary>A build that is marked as continuous integration writes this for the repository's root.</summary>
    private const string RepositoryRoot = "/_/";

    public static string Of(RunResults results)
    {
        var blockers = results.Launcher == Launcher.Scan ? results.Diagnosis?.Blockers ?? [] : [];
        var lines = blockers.Where(blocker => !blocker.Allowed).Select(Describe).ToList();
        return lines.Count == 0 ? "" : string.Join(Environment.NewLine, ["", .. lines, ""]);
    }

    /// <summary>GitHub's pattern for such a line needs the brackets at its end.</summary>
    private static string Describe(Blocker blocker) =>
        PlainText.Safe(
            $"{Origin(blocker.SourcePath)}: warning {Code}: {blocker.Name} blocks a pool thread in "
                + $"{blocker.LibraryCall ?? blocker.BlockedIn}. {blocker.Fix} [asyncbench]");

    private static string Origin(string? sourcePath)
    {
        var colon = sourcePath?.LastIndexOf(':') ?? -1;
        if (sourcePath is null || colon < 0)
        {
            return "asyncbench ";
        }

        var start = sourcePath.StartsWith(RepositoryRoot, StringComparison.Ordinal) ? RepositoryRoot.Length : 0;
        return $"{sourcePath[start..colon]}({sourcePath[(colon + 1)..]})";
    }
}
