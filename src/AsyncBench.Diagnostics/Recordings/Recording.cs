using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Recordings;

/// <summary>
/// What was observed of a process: plain data, which does not know where it came from. Each part has its own time,
/// counted from the start of the first phase; what was taken at the attach has a negative one.
/// </summary>
public sealed record Recording(WatchedProcess Process)
{
    /// <summary>The requests that the process served, as far as they are known.</summary>
    public IReadOnlyList<RouteTraffic> Traffic { get; init; } = [];

    /// <summary>In the order of their times.</summary>
    internal IReadOnlyList<PoolReading> Readings { get; init; } = [];

    /// <summary>In the order of their times.</summary>
    internal IReadOnlyList<Snapshot> Snapshots { get; init; } = [];

    internal IReadOnlyList<RecordedWait> Waits { get; init; } = [];

    /// <summary>Whether each snapshot is one sample, taken at an unknown time, as a dump's is.</summary>
    internal bool IsOfSingleMoments { get; init; }

    /// <summary>Whether the process is known to have been busy, where no counter says so.</summary>
    internal bool ShowsWork { get; init; }

    /// <summary>When the runtime itself added a thread because no work had been taken up for half a second.</summary>
    internal IReadOnlyList<TimeSpan> StarvationEvents { get; init; } = [];

    /// <summary>Whether a part is missing: the process lost events, or its file is cut short.</summary>
    internal bool HasLostEvents { get; init; }

    /// <summary>Whether any of the user's assemblies was loaded, other than their tests.</summary>
    internal bool HasApplicationCode { get; init; }

    internal Recording Within(TimeRange range) =>
        this with
        {
            Traffic = [.. Traffic.Where(traffic => range.Contains(traffic.Range.From))],
            Readings = [.. Readings.Where(reading => range.Contains(reading.At))],
            Snapshots = [.. Snapshots.Where(snapshot => range.Contains(snapshot.At))],
            StarvationEvents = [.. StarvationEvents.Where(range.Contains)],
            Waits = [.. Waits.Where(wait => range.Contains(wait.Range.From))],
        };
}

/// <summary>The requests to one route in a span of time.</summary>
/// <param name="Route">Such as <c>GET /orders</c>.</param>
public sealed record RouteTraffic(TimeRange Range, string Route, long Requests)
{
    /// <summary>Further requests, which had not ended when the span did.</summary>
    public long Unfinished { get; init; }

    /// <summary>Whether AsyncBench sent them, and no others meanwhile.</summary>
    public bool IsOwnLoad { get; init; }

    /// <summary>The most that can have been under way at once, where that is known.</summary>
    public int? Concurrency { get; init; }
}

/// <summary>Every thread's stack at one moment. It has a few samples, so a thread may have several stacks.</summary>
internal sealed record Snapshot(TimeSpan At, IReadOnlyList<ThreadStack> Threads);

/// <param name="Weight">The share of the snapshot's samples in which the thread had this stack.</param>
internal sealed record ThreadStack(int ThreadId, CallStack Stack, double Weight, ThreadFacts Facts)
{
    /// <summary>The thread that owned the lock that this one waited for, as the runtime recorded it.</summary>
    public int? LockOwnerId { get; init; }

    /// <summary>That of the request which the thread served, where request events show it.</summary>
    public string? Route { get; init; }
}

/// <summary>What the operating system knows of a thread. Null where it cannot be read.</summary>
/// <param name="IsAsleep">
/// Whether it was off the CPU and not waiting for one, both before and after the snapshot.
/// </param>
/// <param name="HasPoolName">Whether it has the name that the runtime gives to pool threads.</param>
/// <param name="Sleeps">How often it has gone to sleep since it started.</param>
internal readonly record struct ThreadFacts(bool? IsAsleep, bool? HasPoolName, long? Sleeps = null);

/// <summary>One wait from its start to its end, or to the end of the recording.</summary>
internal sealed record RecordedWait(int ThreadId, TimeRange Range, CallStack Stack)
{
    /// <summary>That of the request which waited, where request events show it.</summary>
    public string? Route { get; init; }

    /// <summary>Null for a wait that the runtime recorded.</summary>
    public Sampling? Sampling { get; init; }
}

/// <summary>How the profiler saw a wait. Its thread may have been working in native code.</summary>
/// <param name="Asleep">How often the system said meanwhile that the thread was asleep.</param>
internal sealed record Sampling(int Samples, int Asleep, int Awake);
