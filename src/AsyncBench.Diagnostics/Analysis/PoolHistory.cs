using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>Decides, snapshot by snapshot and thread by thread, which pool threads were blocked.</summary>
internal sealed class PoolHistory
{
    /// <summary>Threads that use less than this each, on average, cannot have been running.</summary>
    private const double MaxCoresPerWaitingThread = 0.1;

    /// <summary>Threads sleep in native code during a GC too. With less, they are seldom seen so.</summary>
    private const double MinGcPauseShare = 0.25;

    /// <summary>Readings come each second, so this finds one on each side of a snapshot.</summary>
    private static readonly TimeSpan NearbyReadings = TimeSpan.FromSeconds(1.25);

    private readonly List<TimeSpan> _readingTimes;
    private readonly PoolThreads _poolThreads;
    private readonly bool _isOfSingleMoments;

    public PoolHistory(Recording recording)
    {
        Readings = recording.Readings;
        Cores = recording.Process.Cores;
        StarvationEvents = recording.StarvationEvents;
        _isOfSingleMoments = recording.IsOfSingleMoments;
        _readingTimes = [.. Readings.Select(reading => reading.At)];

        var snapshots = recording.Snapshots.Where(IsMostlyReadable).ToList();
        _poolThreads = new PoolThreads(snapshots, PoolSizeAt);
        var candidates = snapshots
            .Select((snapshot, index) => FindWaiting(snapshot, RangeCoveredBy(snapshots, index)))
            .ToList();
        var lasting = new LastingWaits(_isOfSingleMoments ? [] : candidates);
        var states = candidates.ConvertAll(state => KeepBlocked(state, lasting));
        var parked = _isOfSingleMoments ? MomentRules.Lone(states) : ParkedThreads.Find(states);
        if (states.Exists(state => WorkWaitedFor(parked, state)))
        {
            parked = [];
        }

        var parkedSites = parked.Select(thread => thread.Stack.Site).ToHashSet();

        Snapshots = snapshots;
        Parked = [.. parked.Select(thread => thread.Stack)];
        States = states.ConvertAll(
            state => state with { Blocked = [.. state.Blocked.Where(thread => !parkedSites.Contains(thread.Site))] });
        var waits = recording.Waits
            .Where(wait => !wait.Stack.IsIdleWorker && !parkedSites.Contains(wait.Stack.Site))
            .Select(BlockedTime.Of)
            .Where(wait => IsPoolThread(wait.Thread.Thread));
        Sites = BlockedSites.Measure(States, waits);
    }

    public IReadOnlyList<PoolReading> Readings { get; }

    public int? Cores { get; }

    public IReadOnlyList<TimeSpan> StarvationEvents { get; }

    /// <summary>Those that are readable.</summary>
    public IReadOnlyList<Snapshot> Snapshots { get; }

    public IReadOnlyList<PoolState> States { get; }

    public IReadOnlyList<BlockedSite> Sites { get; }

    /// <summary>Lone pool threads that sat in one wait. Load does not add to them.</summary>
    public IReadOnlyList<CallStack> Parked { get; }

    public List<PoolReading> ReadingsBetween(TimeSpan from, TimeSpan to) =>
        [.. Readings.Skip(_readingTimes.CountBelow(from)).TakeWhile(reading => reading.At <= to)];

    public bool IsPoolThread(ThreadStack thread) => _poolThreads.Contains(thread);

    private static bool IsMostlyReadable(Snapshot snapshot) =>
        2 * snapshot.Threads.Count(thread => thread.Stack.IsReadable) > snapshot.Threads.Count;

    /// <summary>Half the time to the snapshot before, and half the time to the one after.</summary>
    private TimeRange RangeCoveredBy(List<Snapshot> snapshots, int index)
    {
        var at = snapshots[index].At;
        if (_isOfSingleMoments)
        {
            return new TimeRange(at, at + TimeSpan.FromSeconds(1));
        }

        var previous = snapshots[Math.Max(index - 1, 0)];
        var next = snapshots[Math.Min(index + 1, snapshots.Count - 1)];
        return new TimeRange((previous.At + at) / 2, (at + next.At) / 2);
    }

    /// <summary>
    /// A wait counts only if it is proven or has lasted. Otherwise its thread is running, unless it plainly waits.
    /// </summary>
    private PoolState KeepBlocked(PoolState state, LastingWaits lasting)
    {
        var crowded = _isOfSingleMoments ? MomentRules.Crowded(state) : [];
        var isBlocked = state.Blocked.ToLookup(
            thread => IsProven(thread) || lasting.Includes(state.At, thread.Site) || crowded.Contains(thread.Site));
        var passing = isBlocked[false].Select(blocked => blocked.Thread);
        return state with
        {
            Blocked = [.. isBlocked[true]],
            Running = [.. state.Running, .. passing.Where(thread => !StackShowsWait(thread))],
        };
    }

    private static bool IsProven(BlockedThread thread) =>
        thread.Stack.Wait.Proof switch
        {
            WaitProof.Certain => true,
            WaitProof.Lock => thread.LastHolder?.Stack.Wait.Proof == WaitProof.Certain,
            WaitProof.SystemCall => thread.Thread.Facts.IsAsleep == true,
            _ => false,
        };

    private static bool StackShowsWait(ThreadStack thread) =>
        thread.Stack.Wait.Proof is WaitProof.Certain or WaitProof.Lock;

    /// <summary>Whether parked threads took so much of a cold pool that work waited while nothing ran.</summary>
    private bool WorkWaitedFor(List<ThreadStack> parked, PoolState state)
    {
        var areTheOnlyCause = state.Running.Count == 0
            && state.Blocked.Count >= (Cores ?? 2)
            && state.Blocked.All(blocked => parked.Exists(thread => thread.Stack.Site == blocked.Site));
        if (!areTheOnlyCause)
        {
            return false;
        }

        var readings = ReadingsAround(state.At);
        return PoolWait.Milliseconds(readings, Readings) >= PoolWait.HarmfulMs;
    }

    private List<PoolReading> ReadingsAround(TimeSpan time) =>
        ReadingsBetween(time - NearbyReadings, time + NearbyReadings);

    private int? PoolSizeAt(TimeSpan time) =>
        ReadingsAround(time).MinBy(reading => (reading.At - time).Duration())?.Threads;

    /// <summary>The snapshot with every pool thread that may be blocked.</summary>
    private PoolState FindWaiting(Snapshot snapshot, TimeRange range)
    {
        var busy = snapshot.Threads
            .Where(thread => _poolThreads.Contains(thread) && !thread.Stack.IsIdleWorker && thread.Stack.IsReadable)
            .ToList();

        // A thread may go from one short native wait to the next, so its stack can differ from sample to sample.
        var neverIdle = busy
            .GroupBy(thread => thread.ThreadId, thread => thread.Weight)
            .Where(weights => weights.Sum() > 0.99)
            .Select(weights => weights.Key)
            .ToHashSet();
        var unclear = busy.Where(thread => !StackShowsWait(thread) && neverIdle.Contains(thread.ThreadId)).ToHashSet();
        var cpuIsIdle = IsCpuIdle(snapshot.At, unclear.Sum(thread => thread.Weight));
        if (IsCollecting(snapshot.At))
        {
            unclear.RemoveWhere(thread => thread.Stack.Wait == Waits.NativeCode);
        }

        var isWaiting = busy.ToLookup(
            thread => StackShowsWait(thread) || (unclear.Contains(thread) && IsAsleep(thread, cpuIsIdle)));

        var holders = new LockHolders(snapshot);
        var waiting = isWaiting[true].Select(thread => new BlockedThread(thread, holders.ChainOf(thread)));
        return new PoolState(snapshot.At, range, [.. waiting], [.. isWaiting[false]])
        {
            CpuIsFull = ReadingsAround(snapshot.At).Exists(reading => reading.CpuIsFull),
        };
    }

    private bool IsCollecting(TimeSpan time) =>
        ReadingsBetween(time - NearbyReadings, time + (2 * NearbyReadings))
            .Exists(reading => reading.GcPauseShare >= MinGcPauseShare);

    /// <summary>Where the system does not say whether the thread sleeps, the process's CPU use has to tell.</summary>
    private bool IsAsleep(ThreadStack thread, bool cpuIsIdle)
    {
        if (_isOfSingleMoments)
        {
            return MomentRules.MayWait(thread);
        }

        return thread.Facts.IsAsleep ?? (cpuIsIdle || thread.Stack.Wait.Kind == WaitKind.MonitorEnter);
    }

    /// <summary>
    /// Whether the process used too little CPU for these threads to have been running, and could have had more.
    /// </summary>
    private bool IsCpuIdle(TimeSpan time, double unclearThreads)
    {
        var readings = ReadingsAround(time);
        var usedCores = readings.Max(reading => reading.CpuCores);
        if (usedCores is null || readings.Exists(reading => reading.CpuIsFull))
        {
            return false;
        }

        var hadCoresToSpare = Cores is null || usedCores <= Cores / 2.0;
        return hadCoresToSpare && usedCores < MaxCoresPerWaitingThread * unclearThreads;
    }
}
