using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Analysis.Scans;

/// <summary>The waits of pool threads in a scan's recording, and what each kind of evidence proves.</summary>
internal static class PoolWaits
{
    /// <summary>A sample can catch a call that never waits as the runtime prepares it, but seldom.</summary>
    private const int MinSamplesWithoutEvent = 3;

    /// <summary>A lock or a native call counts from this many waits of this mean length.</summary>
    private const int MinDoubtfulWaits = 3;
    private const double MinDoubtfulSeconds = 0.0008;

    /// <summary>A thread that works in native code is asleep too while the profiler stops the process.</summary>
    private const double MinShareAsleep = 0.7;
    private const int MinChecksAsleep = 4;

    /// <summary>Each wait once: by the runtime's event where it has one, and else by the samples.</summary>
    public static List<BlockedTime> In(Recording recording)
    {
        // A very deep stack has lost its root, but its thread has shown that elsewhere.
        var poolThreads = recording.Waits
            .Where(wait => wait.Stack.IsPoolThread == true)
            .Select(wait => wait.ThreadId)
            .ToHashSet();
        return recording.Waits
            .Where(wait => wait.Stack.IsPoolThread ?? poolThreads.Contains(wait.ThreadId))
            .Where(wait => wait.Stack is { IsReadable: true, Waiter: not null })
            .Select(BlockedTime.Of)
            .GroupBy(time => (time.Thread.Thread.ThreadId, time.Thread.Site))
            .SelectMany(WithoutRepeats)
            .ToList();
    }

    /// <summary>Those of one place's waits that leave no doubt that a thread waited.</summary>
    public static List<BlockedTime> Certain(IEnumerable<BlockedTime> waits)
    {
        var certain = waits.Where(wait => IsCertain(wait.Thread.Stack.Wait)).ToList();
        var isProven = certain.Exists(wait => wait.IsRecorded || wait.Thread.Site.Kind == WaitKind.Sleep)
            || certain.Sum(wait => wait.Sampling?.Samples) >= MinSamplesWithoutEvent;
        return isProven ? certain : [];
    }

    /// <summary>Whether threads kept waiting at a lock, or kept sleeping in a native call, at one place.</summary>
    public static bool AreLongAndRepeated(IReadOnlyList<BlockedTime> waits)
    {
        if (waits.Count < MinDoubtfulWaits || waits.Average(wait => wait.Seconds) < MinDoubtfulSeconds)
        {
            return false;
        }

        var stack = waits[0].Thread.Stack;
        if (stack.Wait.Proof == WaitProof.Lock)
        {
            return stack.Waiter?.Owner == Owner.Application;
        }

        var asleep = waits.Sum(wait => wait.Sampling?.Asleep);
        var awake = waits.Sum(wait => wait.Sampling?.Awake);
        return asleep >= MinChecksAsleep && asleep >= MinShareAsleep * (asleep + awake) && !IsRuntimesOwnCall(stack);
    }

    public static bool IsApplicationsOwn(BlockedTime wait) => wait.Thread.Stack.Waiter?.Owner == Owner.Application;

    /// <summary>
    /// Samples add what an event leaves out: the spinning before it, which takes long on a busy machine.
    /// </summary>
    private static IEnumerable<BlockedTime> WithoutRepeats(IEnumerable<BlockedTime> ofOneThread)
    {
        var recorded = ofOneThread.Where(time => time.IsRecorded).OrderBy(time => time.Range.From).ToList();
        var starts = recorded.ConvertAll(time => time.Range.From);
        return recorded.Concat(ofOneThread.Where(time => !time.IsRecorded && !IsRecordedToo(time.Range)));

        bool IsRecordedToo(TimeRange sampled)
        {
            var before = starts.CountBelow(sampled.To);
            var overlapping = Enumerable.Range(1, before).Select(back => recorded[before - back].Range)
                .TakeWhile(range => range.To > sampled.From);
            return overlapping.Sum(sampled.SecondsWithin) > sampled.Seconds / 4;
        }
    }

    /// <summary>
    /// A wait for a task begins by yielding. On a full machine the task is done before the thread is back, so the wait
    /// raises no event and is never asleep.
    /// </summary>
    private static bool IsCertain(Wait wait) =>
        wait is { Proof: WaitProof.Certain } or { Kind: WaitKind.Task, Proof: WaitProof.SystemCall };

    /// <summary>The runtime's own native calls sleep while another thread loads a type or collects garbage.</summary>
    private static bool IsRuntimesOwnCall(CallStack stack) =>
        stack.Wait == Waits.NativeCode
        && stack.Frames.TakeWhile(frame => frame != stack.Waiter).Any(frame => frame.Type != "ILStubClass");
}
