using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Sources.Symbols;

namespace AsyncBench.Diagnostics.Sources.Events;

/// <summary>What traces gave, before stacks have their names and times count from the recording's zero.</summary>
internal sealed record RawRecording(WatchedProcess Process, SymbolTable Symbols, ProcessFiles Files)
{
    public IReadOnlyList<PoolReading> Readings { get; init; } = [];

    public IReadOnlyList<RawSnapshot> Snapshots { get; init; } = [];

    public IReadOnlyList<RawWait> Waits { get; init; } = [];

    public IReadOnlyList<RequestLog> Requests { get; init; } = [];

    public LockOwners? LockOwners { get; init; }

    public SleepLog Sleeps { get; init; } = new();

    public bool HasLostEvents { get; init; }

    /// <param name="origin">The recording's time zero.</param>
    /// <param name="own">The patterns of <c>--own</c>.</param>
    public Recording WithNames(TimeSpan origin, IReadOnlyList<string> own)
    {
        var stacks = Snapshots.SelectMany(snapshot => snapshot.Threads).Select(thread => thread.Sample.Addresses);
        using var frames = new FrameReader(Symbols, Process.Name, stacks.Distinct(), Files, own);
        return new Recording(Process with { Name = frames.Program, Runtime = Symbols.RuntimeName() })
        {
            Readings = [.. Readings.Select(reading => reading with { At = reading.At - origin })],
            Snapshots = [.. Snapshots.Select(snapshot => Name(snapshot, frames, origin))],
            Waits = [.. Waits.Select(wait => Name(wait, frames, origin))],
            Traffic = [.. Requests.SelectMany(log => log.Traffic(origin))],
            HasLostEvents = HasLostEvents,
            HasApplicationCode = frames.HasApplicationCode,
        };
    }

    private Snapshot Name(RawSnapshot snapshot, FrameReader frames, TimeSpan origin)
    {
        var owners = LockOwners?.Throughout(snapshot.At, snapshot.Until) ?? [];
        return new Snapshot(snapshot.At - origin, [.. snapshot.Threads.Select(NameThread)]);

        ThreadStack NameThread(RawThreadStack thread)
        {
            var (threadId, at, addresses) = thread.Sample;
            var stack = frames.Read(addresses, at);
            return new ThreadStack(threadId, stack, thread.Weight, thread.Facts)
            {
                LockOwnerId = owners.TryGetValue(threadId, out var owner) ? owner : null,
                Route = stack.IsStartOfRequest ? FindRoute(log => log.LastRouteOn(threadId, at)) : null,
            };
        }
    }

    private RecordedWait Name(RawWait wait, FrameReader frames, TimeSpan origin)
    {
        var stack = frames.Read(wait.Addresses, wait.From);
        stack = wait.IsMonitorWait ? frames.WithMonitorWait(stack) : stack;
        var (asleep, awake) = Sleeps.During(wait);
        var middle = (wait.From + wait.To) / 2;
        return new RecordedWait(wait.ThreadId, new TimeRange(wait.From - origin, wait.To - origin), stack)
        {
            Route = FindRoute(log => log.RouteOf(wait.Activity))
                ?? (stack.IsStartOfRequest ? FindRoute(log => log.LastRouteOn(wait.ThreadId, middle)) : null),
            Sampling = wait.Samples > 0 ? new Sampling(wait.Samples, asleep, awake) : null,
        };
    }

    private string? FindRoute(Func<RequestLog, string?> find) =>
        Requests.Select(find).OfType<string>().FirstOrDefault();
}
