using AsyncBench.Core.Output;
using AsyncBench.Core.Results;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>From observations to a diagnosis.</summary>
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
        var allowList = new AllowList(allowed);
        var judgement = new Judge(pool, cores, counts: _ => true).Decide(readings);
        var isBlocked = judgement.Verdict >= Verdict.Blocking;
        var forGates =
            isBlocked && pool.States.Any(state => state.Blocked.Any(allowList.Covers))
                ? new Judge(pool, cores, counts: blocked => !allowList.Covers(blocked)).Decide(readings)
                : null;
        return new Diagnosis
        {
            Verdict = judgement.Verdict,
            Evidence = pool.Parked.Count == 0 ? judgement.Evidence : $"{judgement.Evidence} {NameParked(pool)}",
            AtSeconds = judgement.At is { } at ? Math.Round(Math.Max(0, (at - start).TotalSeconds), 1) : null,
            Blockers = isBlocked ? Blockers.Rank(pool.States, allowList.Covers) : [],
            VerdictWithoutAllowed = forGates?.Verdict,
            Snapshots = pool.States.Count,
        };
    }

    private static string NameParked(PoolView pool)
    {
        var places = pool.Parked.Select(stack =>
            $"{(stack.Nearest ?? stack.Waiter)?.Name ?? "the runtime"} ({stack.Wait.Name})"
        );
        return "Not counted, since load does not add to it: "
            + $"a pool thread that waited throughout in {Text.List(places)}.";
    }
}
