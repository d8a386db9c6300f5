using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>
/// What the pool's threads were doing in one snapshot. Idle threads, and those outside the pool, are left out.
/// </summary>
/// <param name="Range">The stretch of time that the snapshot stands for.</param>
internal sealed record PoolState(
    TimeSpan At,
    TimeRange Range,
    IReadOnlyList<BlockedThread> Blocked,
    IReadOnlyList<ThreadStack> Running)
{
    public bool CpuIsFull { get; init; }

    public double Seconds => Range.Seconds;

    public double RunningThreads => Running.Sum(thread => thread.Weight);
}

/// <param name="Holders">For a lock: the thread that held it, then the one that this waited for, and so on.</param>
internal sealed record BlockedThread(ThreadStack Thread, IReadOnlyList<LockHolder> Holders)
{
    public CallStack Stack => Thread.Stack;

    public WaitSite Site => Thread.Stack.Site;

    public double Weight => Thread.Weight;

    public LockHolder? Holder => Holders is [var first, ..] ? first : null;

    /// <summary>The thread that everything in the chain waits for.</summary>
    public ThreadStack? LastHolder => Holders is [.., var last] ? last.Thread : null;
}
