using System.Text;
using AsyncBench.Cli.Session;
using AsyncBench.Cli.Wording;
using AsyncBench.Core.Results;

namespace AsyncBench.Reports;

/// <summary>What the index shows of an incident.</summary>
/// <param name="Cause">The same for incidents with the same blocker.</param>
public sealed record IncidentEntry(Incident Incident, Verdict Verdict, string Cause, double? PoolWaitMs)
{
    public string Headline => $"{Verdict.Name()}, {Cause}";

    public static IncidentEntry Of(RunResults results)
    {
        var diagnosis = results.Diagnosis ?? Diagnosis.Unknown(VerdictReason.TooLittleData);
        return new IncidentEntry(
            results.Incident!, diagnosis.Verdict, IncidentText.Cause(diagnosis), diagnosis.PoolWaitMs);
    }
}

/// <summary>The page that lists a watch's incidents, by their cause.</summary>
internal static class IncidentIndex
{
    public const string Name = "index.html";
    public const string Title = "AsyncBench: incidents";

    public static bool IsForeign(ResultsFolder folder) => ReportFiles.IsForeign(folder.PathOf(Name), $"<title>{Title}");

    public static void Save(IReadOnlyList<IncidentEntry> entries, ResultsFolder folder)
    {
        var html = ReportFiles.RenderHtml<IncidentsPage>(nameof(IncidentsPage.Entries), entries);
        folder.Write(Name, stream => stream.Write(Encoding.UTF8.GetBytes(html)));
    }
}
