namespace AsyncBench.Diagnostics.Analysis;

/// <summary>A pool thread that was blocked.</summary>
/// <param name="Holder">For a lock: the thread that probably held it, and whether that is a pool thread.</param>
internal sealed record Blocked(Sighting Seen, (CallStack Stack, bool IsPoolThread)? Holder);

/// <summary>
/// What the pool's threads were doing in one snapshot. Idle threads, and threads that are not the pool's, are in
/// neither part.
/// </summary>
/// <param name="Seconds">The stretch of time that the snapshot stands for.</param>
internal sealed record PoolState(TimeSpan At, double Seconds, IReadOnlyList<Blocked> Blocked, double Running);

/// <summary>Decides, thread by thread, which pool threads were blocked.</summary>
internal sealed class PoolView
{
    /// <summary>A lock or native code counts once threads have waited at one place for this long.</summary>
    private static readonly TimeSpan Lasting = TimeSpan.FromMilliseconds(500);

    /// <summary>
    /// The framework's own locks are held for a while in every cold start, while it builds its routes and compiles.
    /// </summary>
    private static readonly TimeSpan LastingInFramework = TimeSpan.FromSeconds(2);

    private readonly PoolReading[] _readings;
    private readonly int? _cores;
    private readonly PoolThreads _poolThreads;

    public PoolView(IEnumerable<Snapshot> all, PoolReading[] readings, int? cores)
    {
        (_readings, _cores) = (readings, cores);
        var snapshots = all.Where(snapshot =>
                snapshot.Sightings.Count(seen => seen.Stack.IsReadable) * 2 > snapshot.Sightings.Count
            )
            .ToList();
        _poolThreads = new PoolThreads(snapshots, at =>
            ReadingsAround(at, at, marginSeconds: 1).MinBy(reading => (reading.At - at).Duration())?.Threads
        );

        var states = snapshots.Select((snapshot, index) => Read(snapshot, Span(snapshots, index))).ToList();
        var (lasting, parked) = (LastingWaits(states), FindParked(states));
        Parked = [.. parked.Select(thread => thread.Stack)];
        States =
        [
            .. states.Select(
                (state, index) =>
                {
                    var counted = state
                        .Blocked.Where(blocked =>
                            IsProven(blocked) || lasting.Contains((index, blocked.Seen.Stack.Site))
                        )
                        .ToList();
                    return state with
                    {
                        Blocked = counted.FindAll(blocked =>
                            !parked.Exists(thread => thread.Thread == blocked.Seen.Thread)
                        ),
                        Running = state.Running + state.Blocked.Except(counted).Sum(blocked => blocked.Seen.Weight),
                    };
                }
            ),
        ];
    }

    public IReadOnlyList<PoolState> States { get; }

    /// <summary>
    /// Lone pool threads that sat in one wait from the first snapshot to the last. They do not multiply with load.
    /// </summary>
    public IReadOnlyList<CallStack> Parked { get; }

    /// <summary>The readings from a little before one moment to a little after another.</summary>
    public List<PoolReading> ReadingsAround(TimeSpan from, TimeSpan to, double marginSeconds)
    {
        var margin = TimeSpan.FromSeconds(marginSeconds);
        var found = _readings.AsSpan().BinarySearch(new Moment(from - margin));
        return [.. _readings.Skip(found < 0 ? ~found : found).TakeWhile(reading => reading.At <= to + margin)];
    }

    private static double Span(List<Snapshot> snapshots, int index) =>
        (snapshots[Math.Min(index + 1, snapshots.Count - 1)].At - snapshots[Math.Max(index - 1, 0)].At).TotalSeconds
        / 2;

    private static bool IsProven(Blocked blocked) =>
        blocked.Seen.Stack.Wait.Kind switch
        {
            WaitKind.Certain => true,
            WaitKind.SystemCall when blocked.Seen.Facts.IsAsleep == true => true,
            _ => blocked.Holder?.Stack.Wait.Kind == WaitKind.Certain && blocked.Seen.Stack.Wait.Kind == WaitKind.Lock,
        };

    /// <summary>
    /// The snapshots and places at which threads kept waiting from one snapshot to the next, for long enough.
    /// </summary>
    private static HashSet<(int Index, (string, string?) Site)> LastingWaits(List<PoolState> states)
    {
        HashSet<(int, (string, string?))> lasting = [];
        foreach (
            var site in states
                .SelectMany((state, index) => state.Blocked.Select(blocked => (Index: index, blocked.Seen.Stack)))
                .GroupBy(seen => seen.Stack.Site)
        )
        {
            var needed = site.First().Stack.Waiter?.Owner is Owner.Application or Owner.Library
                ? Lasting
                : LastingInFramework;

            // Consecutive indexes keep the same distance from their place in the list.
            var runs = site.Select(seen => seen.Index)
                .Distinct()
                .Index()
                .GroupBy(entry => entry.Item - entry.Index, entry => entry.Item);
            lasting.UnionWith(
                runs.Where(run => run.Count() >= 3 && states[run.Last()].At - states[run.First()].At >= needed)
                    .SelectMany(run => run)
                    .Select(index => (index, site.Key))
            );
        }

        return lasting;
    }

    private List<Sighting> FindParked(List<PoolState> states)
    {
        var parked = (states.FirstOrDefault()?.Blocked ?? [])
            .Select(blocked => blocked.Seen)
            .Where(first =>
                states.TrueForAll(state =>
                    state.Blocked.Where(blocked => blocked.Seen.Stack.Site == first.Stack.Site).ToList() is [var only]
                    && only.Seen.Thread == first.Thread
                )
            )
            .ToList();
        return parked.Count <= Math.Max(1, (_cores ?? 0) / 2) ? parked : [];
    }

    private PoolState Read(Snapshot snapshot, double seconds)
    {
        var readings = ReadingsAround(snapshot.At, snapshot.At, marginSeconds: 0.75);
        var busy = snapshot
            .Sightings.Where(seen => _poolThreads.Contain(seen) && !seen.Stack.IsIdleWorker && seen.Stack.IsReadable)
            .ToList();

        // Without the system's word on each thread, the process's CPU use has to tell whether unclear threads can be
        // running.
        var unclear = busy.Count(seen => seen.Stack.Wait.Kind >= WaitKind.SystemCall && seen.StoodStill);
        var cpuIsIdle =
            readings.Max(reading => reading.CpuCores) is { } cpu
            && cpu < 0.1 * unclear
            && !(cpu > 0.5 * _cores)
            && !readings.Exists(reading => reading.CpuIsFull);

        var waiting = busy.ToLookup(seen =>
            seen.Stack.Wait.Kind < WaitKind.SystemCall
            || (seen.StoodStill && (seen.Facts.IsAsleep ?? (cpuIsIdle || seen.Stack.Wait.Name == Waits.Monitor.Name)))
        );
        var holders = waiting[true]
            .Select(seen => seen.Stack)
            .Distinct()
            .ToDictionary(stack => stack, stack => Holders.Find(stack, snapshot.Sightings));
        return new PoolState(
            snapshot.At,
            seconds,
            [
                .. waiting[true]
                    .Select(seen => new Blocked(
                        seen,
                        holders[seen.Stack] is { } holder ? (holder.Stack, _poolThreads.Contain(holder)) : null
                    )),
            ],
            waiting[false].Sum(seen => seen.Weight)
        );
    }

    private readonly record struct Moment(TimeSpan At) : IComparable<PoolReading>
    {
        public int CompareTo(PoolReading? other) => At.CompareTo(other?.At);
    }
}
