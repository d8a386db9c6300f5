using AsyncBench.Common;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Sources.Events;
using AsyncBench.Diagnostics.Sources.Symbols;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.EventPipe;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

namespace AsyncBench.Diagnostics.Sources.Files;

/// <summary>
/// Reads a .nettrace as if its process had been watched: with a snapshot now and then, from its samples.
/// </summary>
internal sealed class TraceFile(string path)
{
    /// <summary>The profiler, the runtime's waits, locks, starvation and compiled code, and its counters.</summary>
    private const string Command = "dotnet-trace collect -p PID --duration 00:00:10 --providers "
        + "Microsoft-DotNETCore-SampleProfiler,Microsoft-Windows-DotNETRuntime:0x40000034018:5,"
        + "System.Runtime:2:4:EventCounterIntervalSec=1";

    /// <summary>As many as a live diagnosis takes, and as far apart, unless the trace is very short or long.</summary>
    private const int MinSnapshots = 40;
    private const int MaxSnapshots = 1000;
    private static readonly TimeSpan UsualGap = TimeSpan.FromMilliseconds(250);

    private readonly SymbolTable _symbols = new();
    private readonly WaitLog _waits = new();
    private readonly List<RawSnapshot> _snapshots = [];
    private readonly List<PoolReading> _counterReadings = [];
    private readonly List<PoolReading> _meterReadings = [];
    private readonly List<TimeSpan> _starvationEvents = [];

    /// <summary>An idle service's timers run for far less than one sample a second.</summary>
    private bool _showsWork;

    /// <param name="own">The patterns of <c>--own</c>.</param>
    public static Recording Read(string path, IReadOnlyList<string> own)
    {
        try
        {
            return new TraceFile(path).Record(own);
        }
        catch (Exception fault) when (fault is not UserException)
        {
            // TraceEvent throws many kinds of exception for a trace that is damaged.
            throw UserException.BadInput(
                $"{path} is cut short or damaged ({fault.GetType().Name}). A trace is whole only once its tool has "
                    + $"stopped by itself. To record another: {Command}");
        }
    }

    /// <summary>
    /// It reads the trace three times: the stacks need its length, and the locks need the moments of the snapshots.
    /// </summary>
    private Recording Record(IReadOnlyList<string> own)
    {
        using var events = new EventPipeEventSource(path);
        var counters = new EventCounterReader(_counterReadings.Add, isWindows: null);
        var processId = 0;
        counters.Listen(events);
        new MeterReader(_meterReadings.Add).Listen(events);
        _symbols.Listen(events);
        events.Clr.ThreadPoolWorkerThreadAdjustmentAdjustment += NoteStarvation;
        events.AllEvents += data => processId = data.ProcessID;
        events.Process();
        ReadStacks(events.SessionDuration);
        if (_snapshots.Count == 0)
        {
            throw UserException.BadInput($"{path} has no samples of the threads' stacks. To record them: {Command}");
        }

        if (_symbols.Modules.IsEmpty)
        {
            throw UserException.BadInput($"{path} has no rundown, which names the methods. To record it: {Command}");
        }

        var start = _snapshots[0].At;
        var process =
            new WatchedProcess(Math.Max(0, processId), Name: null, Runtime: null, counters.Cores, CpuQuota: null);
        var raw = new RawRecording(process, _symbols, ProcessFiles.OnThisMachine)
        {
            Readings = _counterReadings.Count >= _meterReadings.Count ? _counterReadings : _meterReadings,
            Snapshots = _snapshots,
            Waits = events.EventsLost > 0 ? [] : _waits.Between(start, _snapshots[^1].Until),
            LockOwners = ReadLockOwners(),
            HasLostEvents = events.EventsLost > 0,
        };
        return raw.WithNames(start, own) with
        {
            StarvationEvents = _starvationEvents.ConvertAll(at => at - start),
            ShowsWork = _showsWork && raw.Readings.Count < 2,
        };
    }

    private void ReadStacks(TimeSpan duration)
    {
        using var events = new EventPipeEventSource(path);
        var stacks = new StackReader();
        var gap = Duration.Max(Duration.Min(UsualGap, duration / MinSnapshots), duration / MaxSnapshots);
        var rounds = new SampleRounds(gap, _snapshots.Add);
        new SampleProfilerTraceEventParser(events).ThreadSample += sample => rounds.Add(sample, stacks);
        _waits.Listen(events, stacks);
        events.Process();
        _showsWork = rounds.RunningSamples >= Math.Max(3, duration.TotalSeconds);
    }

    private LockOwners ReadLockOwners()
    {
        var owners = new LockOwners(new OwnerIds(_symbols.MajorVersion));
        foreach (var snapshot in _snapshots)
        {
            owners.Mark(snapshot.At);
            owners.Mark(snapshot.Until);
        }

        using var events = new EventPipeEventSource(path);
        owners.Listen(events);
        events.Process();
        return owners;
    }

    private void NoteStarvation(ThreadPoolWorkerThreadAdjustmentTraceData adjustment)
    {
        if (adjustment.Reason == ThreadAdjustmentReason.Starvation)
        {
            _starvationEvents.Add(adjustment.Moment());
        }
    }
}
