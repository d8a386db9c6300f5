using AsyncBench.Core.Results;

namespace AsyncBench.Diagnostics.Analysis.Scans;

/// <summary>What both kinds of scan share: from the waits that count to a diagnosis.</summary>
internal sealed class ScanVerdict
{
    private readonly AllowList _allowList;

    /// <param name="waits">All of the scan's, whether they count or not.</param>
    public ScanVerdict(IEnumerable<BlockedTime> waits, IReadOnlyList<string> allowed)
    {
        var coldStacks = new ColdStacks(waits.Select(wait => wait.Thread.Stack).ToHashSet());
        _allowList = new AllowList(allowed, coldStacks, loadRoutes: []);
        Blockers = new Blockers(_allowList, coldStacks) { SplitsByCaller = true };
    }

    public Blockers Blockers { get; }

    /// <summary>What did arrive can prove blocking, but not its absence.</summary>
    /// <param name="doubt">Why a scan without blockers would prove nothing; null if it does.</param>
    public Diagnosis Decide(List<Blocker> blockers, VerdictFacts facts, VerdictReason? doubt)
    {
        var withoutBlockers = doubt is null ? Verdict.NotStarved : Verdict.Unknown;
        var areAllAllowed = blockers.TrueForAll(blocker => blocker.Allowed);
        var forGates = areAllAllowed ? withoutBlockers : Verdict.Blocking;
        return new Diagnosis
        {
            Verdict = blockers.Count > 0 ? Verdict.Blocking : withoutBlockers,
            VerdictWithoutAllowed = blockers.Exists(blocker => blocker.Allowed) ? forGates : null,
            Facts = areAllAllowed && doubt is { } reason ? facts with { Reason = reason } : facts,
            Blockers = blockers,
            UnusedAllowEntries = doubt is null ? _allowList.Unused : [],
        };
    }
}
