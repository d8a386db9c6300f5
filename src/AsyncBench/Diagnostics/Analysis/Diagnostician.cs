using System.IO.Enumeration;
using AsyncBench.Core.Output;
using AsyncBench.Core.Results;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>From observations to a diagnosis, with no I/O.</summary>
internal static class Diagnostician
{
    /// <param name="start">The moment that times are counted from.</param>
    /// <param name="allowed">Patterns for blockers that gates pass over.</param>
    public static Diagnosis Diagnose(
        IEnumerable<Snapshot> snapshots,
        PoolReading[] readings,
        int? cores,
        TimeSpan start,
        IReadOnlyList<string> allowed
    )
    {
        var pool = new PoolView(snapshots, readings, cores);
        var matches = new Dictionary<CallStack, bool>();
        var judgement = new Judge(pool, cores, _ => true).Decide(readings);
        var isBlocked = judgement.Verdict >= Verdict.Blocking;
        var parked = pool
            .Parked.Select(stack =>
                $"{(stack.ApplicationFrames is [var own, ..] ? own : stack.Waiter)?.Name ?? "the runtime"} "
                + $"({stack.Wait.Name})"
            )
            .ToList();
        return new Diagnosis
        {
            Verdict = judgement.Verdict,
            Evidence =
                judgement.Evidence
                + (
                    parked.Count == 0
                        ? ""
                        : " Not counted, since load does not add to it: "
                            + $"a pool thread that waited throughout in {Text.List(parked)}."
                ),
            AtSeconds = judgement.At is { } at ? Math.Round(Math.Max(0, (at - start).TotalSeconds), 1) : null,
            Blockers = isBlocked ? Blockers.Rank(pool.States, IsAllowed) : [],
            VerdictWithoutAllowed =
                isBlocked && pool.States.Any(state => state.Blocked.Any(IsAllowed))
                    ? new Judge(pool, cores, blocked => !IsAllowed(blocked)).Decide(readings).Verdict
                    : null,
            Snapshots = pool.States.Count,
        };

        bool IsAllowed(Blocked blocked) =>
            Matches(blocked.Seen.Stack) || (blocked.Holder is { } holder && Matches(holder.Stack));

        // Only the names that a blocker is shown with: a pattern for a middleware must not exempt all that runs below
        // it.
        bool Matches(CallStack stack) =>
            matches.TryGetValue(stack, out var known)
                ? known
                : matches[stack] = new[]
                {
                    stack.Wait.Name,
                    stack.Waiter?.Name,
                    stack.Waiter?.Owner == Owner.Application ? null : stack.Waiter?.Assembly,
                    stack.ApplicationFrames is [var own, ..] ? own.Name : null,
                }.Any(name =>
                    name is not null
                    && allowed.Any(pattern => FileSystemName.MatchesSimpleExpression($"*{pattern}*", name))
                );
    }
}
