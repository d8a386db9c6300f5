using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>
/// The places at which threads kept waiting from one snapshot to the next, for long enough to be no accident.
/// </summary>
internal sealed class LastingWaits
{
    private const int MinSnapshots = 3;

    /// <summary>Healthy code meets a taken lock, or sits in native code, for far less than this.</summary>
    private static readonly TimeSpan MinLength = TimeSpan.FromMilliseconds(500);

    /// <summary>
    /// In a cold start, threads in the framework sleep while the runtime loads and compiles for them.
    /// </summary>
    private static readonly TimeSpan MinLengthInFramework = TimeSpan.FromSeconds(2);

    /// <summary>
    /// Libraries build their routes, models and caches under locks. On a busy machine that takes seconds.
    /// </summary>
    private static readonly TimeSpan MinLengthBehindWork = TimeSpan.FromSeconds(5);

    private readonly HashSet<(TimeSpan At, WaitSite Site)> _lasting = [];

    public LastingWaits(IReadOnlyList<PoolState> states)
    {
        // For each place, the snapshots in a row, up to the current one, in which some thread waited there.
        Dictionary<WaitSite, List<Seen>> streaks = [];
        foreach (var state in states)
        {
            Dictionary<WaitSite, List<Seen>> continued = [];
            var holdersFirst = state.Blocked.OrderBy(thread => thread.Holder is null);
            foreach (var thread in holdersFirst.DistinctBy(thread => thread.Site))
            {
                var streak = streaks.Remove(thread.Site, out var earlier) ? earlier : [];
                streak.Add(new Seen(state.At, thread, state));
                continued[thread.Site] = streak;
            }

            KeepLasting(ended: streaks.Values);
            streaks = continued;
        }

        KeepLasting(ended: streaks.Values);
    }

    public bool Includes(TimeSpan snapshotTime, WaitSite site) => _lasting.Contains((snapshotTime, site));

    private void KeepLasting(IEnumerable<List<Seen>> ended)
    {
        foreach (var streak in ended.Where(HasLasted))
        {
            _lasting.UnionWith(streak.Select(seen => (seen.At, seen.Thread.Site)));
        }
    }

    private static bool HasLasted(List<Seen> streak)
    {
        var stack = streak[0].Thread.Stack;
        var length = streak[^1].At - streak[0].At;
        if (streak.Count < MinSnapshots)
        {
            return false;
        }

        var holders = streak.Select(seen => seen.Thread.LastHolder).OfType<ThreadStack>().ToList();
        var isLock = stack.Wait.Proof == WaitProof.Lock || 2 * holders.Count > streak.Count;
        var holderWorked = 2 * holders.Count(IsStuck) <= streak.Count;

        // With the CPU full, a holder loses its core, and threads line up behind the shortest lock.
        var holderLackedCpu = isLock && holderWorked && IsMostlyAtFullCpu(streak);
        if (stack.Waiter?.Owner == Owner.Application)
        {
            return length >= MinLength && !(holderLackedCpu && holders.Count > 0);
        }

        if (isLock && holderWorked)
        {
            // Start-up work has one holder, however long it takes. A bottleneck passes from thread to thread.
            var hasOneHolder = holders.DistinctBy(holder => holder.ThreadId).Count() == 1;
            return length >= MinLengthBehindWork && !hasOneHolder && !holderLackedCpu;
        }

        if (stack.Wait.Proof == WaitProof.None && MayBeNativeLock(streak, length))
        {
            return false;
        }

        return length >= (stack.Waiter?.Owner == Owner.Library ? MinLength : MinLengthInFramework);
    }

    /// <summary>
    /// Native code has locks too, whose holders lose their cores while the CPU is full. The threads behind one are few
    /// among many that want a core, or they move on soon, as those behind SQLite's own mutex do.
    /// </summary>
    private static bool MayBeNativeLock(List<Seen> streak, TimeSpan length)
    {
        var amongRunning =
            streak.Count(seen => seen.State.CpuIsFull && seen.State.Running.Count > seen.State.Blocked.Count);
        var movedOnSoon = IsMostlyAtFullCpu(streak) && length < MinLengthBehindWork;
        return 3 * amongRunning > streak.Count || movedOnSoon;
    }

    private static bool IsMostlyAtFullCpu(List<Seen> streak) =>
        2 * streak.Count(seen => seen.State.CpuIsFull) > streak.Count;

    /// <summary>
    /// A last holder that waits for a lock is in a deadlock, or waits for a thread that is not known.
    /// </summary>
    private static bool IsStuck(ThreadStack holder) =>
        holder.Stack.Wait.Proof != WaitProof.None || (holder.Stack.IsInNativeCall && holder.Facts.IsAsleep != false);

    private sealed record Seen(TimeSpan At, BlockedThread Thread, PoolState State);
}
