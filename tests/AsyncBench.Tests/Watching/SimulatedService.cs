using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Stacks;
using static AsyncBench.Tests.Diagnostics.MadeRecording;

namespace AsyncBench.Tests.Watching;

/// <summary>A service in made-up time, with a reading each second and four snapshots while they are wanted.</summary>
internal sealed class SimulatedService(ManualTime time) : IFlightRecorder
{
    private readonly List<PoolReading> _readings = [];
    private List<Snapshot> _snapshots;

    public int ProcessId => 7;

    public bool HasExited => false;

    public bool IsFrozen => false;

    public bool HasDeadlock => false;

    /// <summary>What its pool threads do.</summary>
    public CallStack Stack { get; set; } = Idle;

    public int QueueLength { get; set; }

    public int SecondsSampled { get; private set; }

    public void PassSecond()
    {
        for (var quarter = 1; quarter <= 4; quarter++)
        {
            var at = time.Elapsed + TimeSpan.FromSeconds(quarter / 4.0);
            _snapshots?.Add(new Snapshot(at, [new(1, Stack, 1, default), new(2, Stack, 1, default)]));
        }

        SecondsSampled += _snapshots is null ? 0 : 1;
        time.Elapsed += TimeSpan.FromSeconds(1);
        _readings.Add(new PoolReading(time.Elapsed, Threads: 2, QueueLength) { Completed = Stack == Idle ? 1000 : 10 });
    }

    public PoolReading Poll() => _readings.LastOrDefault();

    public bool StartStacks()
    {
        _snapshots = [];
        return true;
    }

    public void StopStacks() => _snapshots = null;

    public void TraceRequests() => Assert.NotNull(_snapshots);

    public void ForgetBefore(TimeSpan time)
    {
        _readings.RemoveRange(0, _readings.FindIndex(reading => reading.At >= time));
        _snapshots?.RemoveAll(snapshot => snapshot.At < time);
    }

    public Recording ToRecording(IReadOnlyList<string> own, TimeSpan? since = null)
    {
        var process = new WatchedProcess(ProcessId, "App", null, Cores: 2, null);
        var all = new Recording(process) { Readings = _readings, Snapshots = _snapshots };
        return all.Within(new TimeRange(since ?? TimeSpan.MinValue, TimeSpan.MaxValue));
    }

    public void Dispose() => StopStacks();
}
