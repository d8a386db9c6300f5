using AsyncBench.Core.Results;

namespace AsyncBench.Cli.Wording;

/// <summary>A diagnosis in words, on one screen: the verdict, the largest blockers, and what to do.</summary>
public static class DiagnosisSummary
{
    public static IEnumerable<Section> Of(Diagnosis diagnosis)
    {
        var when = diagnosis.AtSeconds is { } at ? $"Worst at {Text.Seconds(at)}: " : "";
        return
        [
            .. Section.Finding(
                $"Verdict: {diagnosis.Verdict.Name()}",
                new Paragraph(VerdictText.Meaning(diagnosis.Verdict, diagnosis.Facts)),
                new Paragraph(when + diagnosis.Evidence),
                DescribeStopgap(diagnosis.RecommendedMinThreads),
                diagnosis.Process is { Id: > 0 } process ? new Paragraph(Describe(process)) : null),
            .. diagnosis.Deadlocks.SelectMany(Describe),
            .. Section.Finding("Where the threads ran", new Bullets([.. diagnosis.Busy.Select(Describe)])),
            .. Section.Finding("What else is slow", diagnosis.Clues.Select(clue => new Paragraph(Describe(clue)))),
            .. BlockerSummary.Of(diagnosis.Blockers),
        ];
    }

    private static Paragraph? DescribeStopgap(int? minThreads) =>
        minThreads is { } count
            ? new Paragraph(
                $"Until this is fixed, a minimum of {Text.Count(count, "thread")} carries this load: "
                    + $"<ThreadPoolMinThreads>{count}</ThreadPoolMinThreads> in the project file.")
            : null;

    private static string Describe(WatchedProcess process)
    {
        var cores = process.Cores is { } count ? Text.Count(count, "core") : null;
        var quota = process.CpuQuota is { } share ? $"a CPU quota of {Text.Number(share)}" : null;
        var facts = $"Process {Text.Join($"{process.Id}", process.Name, process.Runtime, cores, quota)}.";
        return process.Runtime?.StartsWith(".NET 8", StringComparison.Ordinal) == true
            ? $"{facts} .NET 9 and later also record each wait, which finds short ones and times them exactly."
            : facts;
    }

    private static string Describe(BusyMethod busy) => $"{Text.Percent(busy.Share)} in {busy.Method}";

    private static string Describe(Clue clue) =>
        clue.Kind switch
        {
            ClueKind.WaitingForConnection =>
                $"Requests wait for a database connection: typically {Text.Count(clue.Value)} at a time, by Npgsql's "
                    + "count. Hold connections for less time, or raise Maximum Pool Size.",
            ClueKind.ConnectionPoolFull =>
                $"Requests probably wait for a database connection: all {Text.Count(clue.Value)} of SqlClient's were "
                    + "in use, and it opened no more. Hold connections for less time, or raise Max Pool Size.",
            ClueKind.GcPauses =>
                $"Requests wait for GC pauses, which took {Text.Percent(clue.Value)} of the time. Allocate less, "
                    + "or give the process more memory.",
            _ => throw new ArgumentOutOfRangeException(nameof(clue)),
        };

    private static IEnumerable<Section> Describe(Deadlock deadlock)
    {
        var lines = deadlock.Sources.Count == 0 ? "" : $", at {Text.List(deadlock.Sources)}";
        return Section.Finding(
            deadlock.IsSuspected ? "Suspected deadlock" : "Deadlock",
            new Paragraph($"{Text.List(deadlock.Methods)} wait for each other{lines}. No number of threads ends it."));
    }
}
