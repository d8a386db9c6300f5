using AsyncBench.Core.Results;

namespace AsyncBench.Core.Output;

/// <summary>A diagnosis in words: the verdict, and each blocker with its stack and fix.</summary>
public static class DiagnosisSummary
{
    private const int MostBlockers = 5;
    private const int MostFrames = 14;

    /// <summary>Smaller blockers are named in one line each.</summary>
    private const double WorthAStack = 0.05;

    public static IEnumerable<Section> Of(Diagnosis? diagnosis) =>
        diagnosis is null
            ? []
            :
            [
                .. Section.Finding(
                    $"Verdict: {diagnosis.Verdict.Name()}",
                    new Paragraph(Meaning(diagnosis.Verdict)),
                    new Paragraph(
                        (diagnosis.AtSeconds is { } at ? $"Worst at {Text.Seconds(at)}: " : "") + diagnosis.Evidence
                    ),
                    diagnosis.Process is { } process ? new Paragraph(Describe(process)) : null
                ),
                .. diagnosis.Blockers.TakeWhile(IsWorthAStack).SelectMany(Describe),
                .. Section.Finding(
                    "Smaller blockers",
                    new Bullets([.. diagnosis.Blockers.SkipWhile(IsWorthAStack).Select(Headline)])
                ),
            ];

    public static string Headline(Blocker blocker) =>
        $"{Text.Percent(blocker.Share)} in {blocker.Method ?? blocker.LibraryCall ?? "code without a name"}, "
        + $"on {blocker.BlockedIn}{(blocker.Allowed ? " (allowed)" : "")}";

    private static bool IsWorthAStack(Blocker blocker, int index) =>
        index == 0 || (index < MostBlockers && blocker.Share >= WorthAStack);

    private static string Meaning(Verdict verdict) =>
        verdict switch
        {
            Verdict.Starved => "Pool threads are blocked, and work waits for them.",
            Verdict.Blocking => "Pool threads block, but the pool has enough of them for now. "
                + "It will starve on a cold start or a burst.",
            Verdict.CpuBound => "Work waits, but for the CPU: more threads would not help.",
            Verdict.NotStarved => "The thread pool is fine, however slow the replies may be.",
            _ => "The data does not allow a verdict.",
        };

    private static string Describe(WatchedProcess process) =>
        "Process "
        + $"{process.Id}{(process.Name is null ? "" : $" ({process.Name})")}{(process.Runtime is null ? "" : $" on {process.Runtime}")}"
        + (process.Cores is { } cores ? $" sees {Text.Count(cores, "core")}" : "")
        + (process.CpuQuota is { } quota ? $", with a CPU quota of {Text.Number(quota)}." : ".");

    private static IEnumerable<Section> Describe(Blocker blocker, int index) =>
        Section.Finding(
            $"Blocker {index + 1}: {Text.Percent(blocker.Share)} of the blocked "
                + $"time{(blocker.Allowed ? " (allowed)" : "")}",
            new Bullets([
                .. new[]
                {
                    $"Waits in: {blocker.BlockedIn}",
                    blocker.Library is null
                        ? null
                        : "Library: "
                            + $"{blocker.Library}{(blocker.LibraryCall is null ? "" : $", entered at {blocker.LibraryCall}")}",
                    "Your code: "
                        + $"{blocker.Method ?? "no name on the stack"}{(blocker.Source is null ? "" : $" at {blocker.Source}")}",
                    blocker.Callers.Count == 0 ? null : $"Also on the way there: {string.Join("; ", blocker.Callers)}",
                    blocker.Holder is not { } holder
                        ? null
                        : $"Probable holder: {holder.Method ?? "the runtime"}, "
                            + $"{(holder.BlockedIn is null ? "running" : $"waiting in {holder.BlockedIn}")} "
                            + $"on {(holder.IsPoolThread ? "a pool thread" : "a thread outside the pool")}",
                    blocker.Fix is null ? null : $"Fix: {blocker.Fix}",
                }.OfType<string>(),
            ]),
            new Code([
                .. blocker.Stack.Take(MostFrames),
                .. blocker.Stack.Count > MostFrames
                    ? [$"... {blocker.Stack.Count - MostFrames} more in results.json"]
                    : Array.Empty<string>(),
            ])
        );
}
