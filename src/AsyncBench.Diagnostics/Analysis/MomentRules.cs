using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>What a single moment proves. It cannot show that a wait lasts, so numbers of threads have to.</summary>
internal static class MomentRules
{
    /// <summary>A healthy service may have a thread or two at its locks.</summary>
    private const int MinThreadsAtOwnLocks = 3;

    /// <summary>A healthy library's short lock has been seen with six threads behind it, on a busy machine.</summary>
    private const int MinThreadsInDoubt = 10;

    /// <summary>The places at which enough threads stand to prove a wait that one stack does not.</summary>
    public static HashSet<WaitSite> Crowded(PoolState state)
    {
        var minAtOwnLock = state.Blocked.Count(thread => IsOwnLock(thread.Stack)) >= MinThreadsAtOwnLocks
            ? 1
            : MinThreadsInDoubt;
        return state.Blocked
            .GroupBy(thread => thread.Site)
            .Where(site => site.Count() >= (IsOwnLock(site.First().Stack) ? minAtOwnLock : MinThreadsInDoubt))
            .Select(site => site.Key)
            .ToHashSet();
    }

    /// <summary>
    /// No sample says whether it is asleep, so it is a candidate wherever its stack shows a system call.
    /// </summary>
    public static bool MayWait(ThreadStack thread) => thread.Stack.Wait != Waits.NativeCode;

    /// <summary>A thread that is alone at its place, and in no request, may be there for good.</summary>
    public static List<ThreadStack> Lone(IReadOnlyList<PoolState> states) =>
        states
            .SelectMany(state => state.Blocked, (state, blocked) => (state.At, blocked.Thread))
            .GroupBy(seen => seen.Thread.Stack.Site)
            .Where(site => site.DistinctBy(seen => seen.At).Count() == site.Count())
            .Where(site => !site.Any(seen => seen.Thread.Stack.IsStartOfRequest))
            .Select(site => site.First().Thread)
            .ToList();

    /// <summary>The verdict of the worst moment.</summary>
    public static Finding Decide(PoolHistory pool, Func<BlockedThread, bool> isCounted)
    {
        var poolThreads = pool.Snapshots.Max(snapshot => (int?)snapshot.Threads.Count(pool.IsPoolThread)) ?? 0;
        if (poolThreads == 0)
        {
            return new Finding(Verdict.Unknown, new VerdictFacts(VerdictReason.NoPoolThreads));
        }

        var worst = pool.States.MaxBy(state => state.Blocked.Count(isCounted))!;
        var blocked = worst.Blocked.Count(isCounted);
        var reading = pool.Readings is [var only] ? only : null;
        var facts = new VerdictFacts(VerdictReason.SingleMoment)
        {
            BlockedThreads = blocked,
            RunningThreads = worst.Running.Count,
            PeakThreads = reading?.Threads ?? poolThreads,
            PeakQueueLength = reading?.QueueLength,
        };
        if (blocked == 0)
        {
            var inNativeCode = worst.Running.Where(thread => thread.Stack.IsInNativeCall)
                .CountBy(thread => thread.Stack.Site);
            return inNativeCode.Any(site => site.Value >= MinThreadsInDoubt)
                ? new Finding(Verdict.Unknown, facts with { Reason = VerdictReason.ManyInNativeCode })
                : new Finding(Verdict.NotStarved, facts);
        }

        // Work is queued for a moment in a healthy pool too, but then threads are running or idle.
        var others = poolThreads - worst.Blocked.Count - pool.Parked.Count;
        var isStarved = reading?.QueueLength > others && blocked >= Math.Max(2, others);
        return new Finding(isStarved ? Verdict.Starved : Verdict.Blocking, facts);
    }

    private static bool IsOwnLock(CallStack stack) =>
        stack is { Waiter.Owner: Owner.Application, Wait.Proof: WaitProof.Lock };
}
