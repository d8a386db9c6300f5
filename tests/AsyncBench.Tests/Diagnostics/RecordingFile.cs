using System.Text.Json;
using System.Text.Json.Serialization;
using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Tests.Diagnostics;

/// <summary>A recording as JSON. Each distinct stack is written once, and snapshots refer to it by index.</summary>
internal static class RecordingFile
{
    private static readonly JsonSerializerOptions Format = new(JsonSerializerDefaults.Web)
    {
        IgnoreReadOnlyProperties = true,
        Converters = { new JsonStringEnumConverter(JsonNamingPolicy.KebabCaseLower) },
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingDefault,
    };

    public static void Save(Recording recording, Stream file)
    {
        var stacks = recording.Snapshots
            .SelectMany(snapshot => snapshot.Threads)
            .Select(thread => thread.Stack)
            .Union(recording.Waits.Select(wait => wait.Stack))
            .ToList();
        var indexes = stacks.Index().ToDictionary(entry => entry.Item, entry => entry.Index);
        var content = new Content(
            recording.Process,
            recording.Readings,
            stacks.ConvertAll(stack => stack.Frames),
            [.. recording.Snapshots.Select(each => new SavedSnapshot(each.At, [.. each.Threads.Select(ToSaved)]))])
        {
            Waits = [.. recording.Waits.Select(ToSavedWait)],
            Traffic = recording.Traffic,
            StarvationEvents = recording.StarvationEvents,
            ShowsWork = recording.ShowsWork,
            IsOfSingleMoments = recording.IsOfSingleMoments,
            HasLostEvents = recording.HasLostEvents,
            HasApplicationCode = recording.HasApplicationCode,
        };
        JsonSerializer.Serialize(file, content, Format);

        SavedThread ToSaved(ThreadStack thread) =>
            new(thread.ThreadId, indexes[thread.Stack], thread.Weight, thread.Facts, thread.LockOwnerId, thread.Route);

        SavedWait ToSavedWait(RecordedWait wait) =>
            new(wait.ThreadId, wait.Range, indexes[wait.Stack], wait.Route, wait.Sampling);
    }

    public static Recording Load(Stream file)
    {
        var content = JsonSerializer.Deserialize<Content>(file, Format)!;
        var stacks = content.Stacks.Select(frames => new CallStack(frames)).ToList();
        return new Recording(content.Process)
        {
            Readings = content.Readings,
            Snapshots =
                [.. content.Snapshots.Select(each => new Snapshot(each.At, [.. each.Threads.Select(ToThread)]))],
            Waits = [.. content.Waits.Select(ToWait)],
            Traffic = content.Traffic,
            StarvationEvents = content.StarvationEvents,
            ShowsWork = content.ShowsWork,
            IsOfSingleMoments = content.IsOfSingleMoments,
            HasLostEvents = content.HasLostEvents,
            HasApplicationCode = content.HasApplicationCode,
        };

        ThreadStack ToThread(SavedThread saved) =>
            new(saved.Id, stacks[saved.Stack], saved.Weight, saved.Facts)
            {
                LockOwnerId = saved.LockOwner,
                Route = saved.Route,
            };

        RecordedWait ToWait(SavedWait saved) =>
            new(saved.Thread, saved.Range, stacks[saved.Stack]) { Route = saved.Route, Sampling = saved.Sampling };
    }

    private sealed record Content(
        WatchedProcess Process,
        IReadOnlyList<PoolReading> Readings,
        IReadOnlyList<IReadOnlyList<Frame>> Stacks,
        IReadOnlyList<SavedSnapshot> Snapshots)
    {
        public IReadOnlyList<SavedWait> Waits { get; init; } = [];

        public IReadOnlyList<RouteTraffic> Traffic { get; init; } = [];

        public IReadOnlyList<TimeSpan> StarvationEvents { get; init; } = [];

        public bool ShowsWork { get; init; }

        public bool IsOfSingleMoments { get; init; }

        public bool HasLostEvents { get; init; }

        public bool HasApplicationCode { get; init; }
    }

    private sealed record SavedSnapshot(TimeSpan At, IReadOnlyList<SavedThread> Threads);

    private sealed record SavedThread(
        int Id,
        int Stack,
        double Weight,
        ThreadFacts Facts,
        int? LockOwner,
        string Route);

    private sealed record SavedWait(
        int Thread,
        TimeRange Range,
        int Stack,
        string Route,
        Sampling Sampling);
}
