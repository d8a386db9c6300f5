using AsyncBench.Core.Results;

namespace AsyncBench.Cli.Wording;

/// <summary>Blockers in words: the largest with their facts and fix, and the others in a line each.</summary>
public static class BlockerSummary
{
    private const int MaxInFull = 2;
    private const int MaxInOneLine = 5;
    private const int MaxRoutes = 5;
    private const int MaxFrames = 30;
    private const double MinShareInFull = 0.1;

    public static IEnumerable<Section> Of(IReadOnlyList<Blocker> blockers)
    {
        var inFull = blockers.TakeWhile(IsShownInFull).ToList();
        var smaller = blockers.Skip(inFull.Count).Take(MaxInOneLine).Select(Headline).ToList();
        if (blockers.Count > inFull.Count + smaller.Count)
        {
            smaller.Add($"{blockers.Count - inFull.Count - smaller.Count} more in the report");
        }

        return [.. inFull.SelectMany(Describe), .. Section.Finding("Smaller blockers", new Bullets(smaller))];
    }

    /// <summary>Each blocker with its stack, for a page.</summary>
    public static IEnumerable<Section> WithStacks(IReadOnlyList<Blocker> blockers) =>
        blockers.SelectMany((blocker, index) => Section.Of(
            $"Stack of blocker {index + 1}: {Place(blocker)}",
            IsShownInFull(blocker, index) ? null : new Bullets([.. Facts(blocker)]),
            new Code([.. blocker.Stack.Take(MaxFrames)])));

    public static IEnumerable<Section> Describe(Blocker blocker, int index) =>
        Section.Finding(
            $"Blocker {index + 1}: {Text.Percent(blocker.Share)} of the blocked time{AllowedSuffix(blocker)}",
            new Bullets([.. Facts(blocker)]));

    public static string Headline(Blocker blocker) =>
        $"{Text.Percent(blocker.Share)} in {Place(blocker)}{AllowedSuffix(blocker)}";

    public static string Place(Blocker blocker) =>
        $"{MethodOf(blocker) ?? blocker.LibraryCall ?? "code without a name"}, on {blocker.BlockedIn}";

    private static string? MethodOf(Blocker blocker) =>
        blocker is { IsNamelessHandler: true, Routes: [_, ..] }
            ? $"the handler of {Text.List(blocker.Routes)}"
            : blocker.Method;

    private static string AllowedSuffix(Blocker blocker) => blocker.Allowed ? " (allowed)" : "";

    private static bool IsShownInFull(Blocker blocker, int index) =>
        index == 0 || (index < MaxInFull && blocker.Share >= MinShareInFull);

    private static IEnumerable<string> Facts(Blocker blocker)
    {
        var source = blocker.Source is null ? "" : $" at {blocker.Source}";
        yield return $"Your code: {MethodOf(blocker) ?? "no name on the stack"}{source}";
        if (blocker.Library is not null)
        {
            yield return $"Library: {blocker.Library}, entered at {blocker.LibraryCall}";
        }

        yield return $"Waits in: {blocker.BlockedIn}{PerRequest(blocker)}";
        if (blocker.Holder is { } holder)
        {
            var doing = holder.BlockedIn is null ? "running" : $"waiting in {holder.BlockedIn}";
            var thread = holder.IsPoolThread ? "a pool thread" : "a thread outside the pool";
            var title = holder.IsRecorded ? "Holder" : "Probable holder";
            yield return $"{title}: {holder.Method ?? "the runtime"}, {doing} on {thread}";
        }

        if (blocker.Callers.Count > 0)
        {
            yield return $"Other callers: {string.Join("; ", blocker.Callers)}";
        }

        if (blocker.Routes.Count > 0)
        {
            var more = blocker.Routes.Count > MaxRoutes ? $"; and {blocker.Routes.Count - MaxRoutes} more" : "";
            yield return $"Routes: {string.Join("; ", blocker.Routes.Take(MaxRoutes))}{more}";
        }

        if (blocker.Phases.Count > 1 || blocker is { Phases: [_], Routes: [] })
        {
            yield return $"Seen in: {string.Join("; ", blocker.Phases)}";
        }

        yield return $"Fix: {blocker.Fix}";
    }

    private static string PerRequest(Blocker blocker) =>
        blocker.BlockedMsPerRequest is { } ms
            ? $", for {(blocker.IsEstimated ? "an estimated " : "")}{Text.Ms(ms)} "
                + (blocker.IsFirstRequestOnly ? "in the first request only" : "per request")
            : "";
}
