using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>Recognises a worker that does its jobs on threads of its own, as Hangfire does.</summary>
internal static class OwnThreads
{
    /// <summary>A thread that is seen to work in fewer may be a timer's, in an idle service.</summary>
    private const double MinShareOfSnapshots = 0.25;

    public static bool AreBusy(IReadOnlyList<Snapshot> snapshots)
    {
        var usualStacks = snapshots
            .SelectMany(snapshot => snapshot.Threads)
            .GroupBy(thread => thread.ThreadId, thread => thread.Stack)
            .ToDictionary(stacks => stacks.Key, stacks => stacks.CountBy(stack => stack).MaxBy(seen => seen.Value).Key);
        var busy = snapshots.Count(snapshot => snapshot.Threads.Any(thread => Works(thread, usualStacks)));
        return busy >= MinShareOfSnapshots * snapshots.Count;
    }

    /// <summary>A thread that only waits for work stays in one place, which no job runner has called.</summary>
    private static bool Works(ThreadStack thread, Dictionary<int, CallStack> usualStacks)
    {
        var stack = thread.Stack;
        if (stack.IsPoolThread != false || stack.ApplicationFrames is not [.., var outermost])
        {
            return false;
        }

        var isJob = stack.Frames.SkipWhile(frame => frame != outermost).Any(frame => frame.Owner == Owner.Library);
        return isJob || thread.Facts.IsAsleep == false || stack != usualStacks[thread.ThreadId];
    }
}
