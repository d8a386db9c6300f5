using System.Collections.Concurrent;
using AsyncBench.Common;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Probes;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Sources.Events;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>
/// Makes a <see cref="Recording"/> of a running process: its counters and waits all the time, and its stacks now and
/// then.
/// </summary>
public sealed class LiveRecorder : IDisposable
{
    private static readonly TimeSpan StepInterval = TimeSpan.FromMilliseconds(15);

    /// <summary>The first reading comes a second after the attach, and the second is the first with rates.</summary>
    private static readonly TimeSpan MaxWaitForReadings = TimeSpan.FromSeconds(2.5);

    private readonly Attachment _process;
    private readonly TimeProvider _time;
    private readonly CounterProbe _counters;
    private readonly RuntimeTrace _runtime;
    private readonly OpenTrace _waitTrace;
    private readonly RequestTrace _requests;
    private readonly StackSampler _sampler;
    private readonly Silence _silence;
    private readonly WaitLog _waits = new();
    private readonly ConcurrentQueue<RawSnapshot> _snapshots = new();
    private readonly CancellationTokenSource _stop = new();
    private readonly double? _quotaCores;
    private BurstSchedule? _schedule;
    private Repeater? _steps;

    /// <summary>The recording's time zero and its end, on the <c>Clock</c>.</summary>
    private TimeSpan _origin;
    private TimeSpan? _end;

    private LiveRecorder(Attachment process, int? minThreads, TimeProvider time, CancellationToken cancellation)
    {
        _process = process;
        _time = time;
        _counters = new CounterProbe(process, minThreads, time, cancellation);
        _runtime = new RuntimeTrace(process, cancellation);
        _runtime.FetchNames(process, cancellation);
        _counters.EnsureSource(cancellation);
        _waitTrace = OpenTrace.StartWithStacks(process, [WaitLog.Provider], _waits.Listen, cancellation);
        _requests = new RequestTrace(process);
        _sampler = new StackSampler(process, _runtime.LockOwners, time);
        _silence = new Silence(time);
        _quotaCores = process.ReadQuota()?.Cores;
    }

    public IProbe Probe => _counters;

    /// <summary>The present, in the recording's time.</summary>
    public TimeSpan Now => _time.Moment() - _origin;

    /// <summary>Why the recording cannot go on; null while it can.</summary>
    public string? Fault
    {
        get
        {
            if (_runtime.Trace.HasEnded)
            {
                return $"Process {_process.ProcessId} exited while it was watched.";
            }

            if (_silence.IsTooLong(_counters.LastHeardAt))
            {
                return $"Process {_process.ProcessId} has sent no counters for {Duration.Format(Silence.Limit)}. "
                    + "It is frozen, or has EventSource support turned off.";
            }

            return null;
        }
    }

    /// <param name="minThreads">The pool's minimum, where it is known.</param>
    public static LiveRecorder Start(
        Attachment process,
        int? minThreads,
        TimeProvider time,
        CancellationToken cancellation)
    {
        try
        {
            return new LiveRecorder(process, minThreads, time, cancellation);
        }
        catch (EventPipeException fault)
        {
            throw UserException.CouldNotMeasure($"Cannot watch process {process.ProcessId}: {fault.Message}.");
        }
    }

    /// <summary>Call just before each phase. The first call takes the stacks as they are.</summary>
    /// <returns>The phase's start, in the recording's time.</returns>
    public TimeSpan BeginPhase(CancellationToken cancellation)
    {
        if (_schedule is not null)
        {
            _schedule.BeginPhase(_time.Moment());
            return Now;
        }

        EventPipe.IfAnswered(() => _snapshots.Enqueue(_sampler.Take(cancellation)));
        _origin = _time.Moment();
        var schedule = new BurstSchedule(_origin);
        _schedule = schedule;
        _steps = new Repeater("Recorder", StepInterval, () => EventPipe.IfAnswered(() => Step(schedule)));
        return TimeSpan.Zero;
    }

    /// <summary>Records the routes of the requests in the next few seconds.</summary>
    public void TraceRequests() => _requests.Request();

    /// <summary>Ends the tracing.</summary>
    public void Stop()
    {
        Retry.Until(_ => HasEnoughReadings() ? this : null, MaxWaitForReadings, _time, CancellationToken.None);
        StopSteps();

        // A process whose counters have stopped is frozen, and is not waited for.
        var isFrozen = _counters.Latest is null;
        if (!isFrozen)
        {
            EventPipe.IfAnswered(() => _snapshots.Enqueue(_sampler.Take(CancellationToken.None)));
        }

        _end = _time.Moment();
        var timeout = isFrozen ? TimeSpan.FromSeconds(2) : EventPipe.Timeout;
        OpenTrace?[] traces = [_waitTrace, _requests.Trace, _runtime.Trace, .. _counters.Traces];
        OpenTrace.StopAll(traces.OfType<OpenTrace>(), timeout);
    }

    /// <summary>What is recorded so far.</summary>
    /// <param name="own">The patterns of <c>--own</c>.</param>
    /// <param name="since">In the recording's time; null for all of it.</param>
    public Recording ToRecording(IReadOnlyList<string> own, TimeSpan? since = null)
    {
        var from = _origin + since ?? TimeSpan.MinValue;
        var process = _process.Describe() with { Cores = _counters.Cores, CpuQuota = _quotaCores };
        var raw = new RawRecording(process, _runtime.Symbols, _process.Files())
        {
            Readings = [.. _counters.Readings.Where(reading => reading.At >= from)],
            Snapshots = [.. _snapshots.Where(snapshot => snapshot.At >= from)],

            // With some lost, one wait's start would meet another's end. The snapshots see the waits too.
            Waits = _waitTrace.HasLostEvents ? [] : _waits.Between(from, _end ?? _time.Moment()),
            Requests = _requests.Logs,
            LockOwners = _runtime.LockOwners,
            HasLostEvents = _runtime.HasLostEvents,
        };
        return raw.WithNames(_origin, own);
    }

    public void Dispose()
    {
        StopSteps();
        _requests.Dispose();
        _waitTrace.Dispose();
        _runtime.Dispose();
        _counters.Dispose();
        _stop.Dispose();
    }

    private bool HasEnoughReadings() => _counters.Readings.Count >= 2 || _runtime.Trace.HasEnded;

    private void Step(BurstSchedule schedule)
    {
        var now = _time.Moment();
        _counters.EnsureSource(_stop.Token);
        _requests.Step(now, _stop.Token);
        schedule.NoteQueue(now, isEmpty: _counters.Latest is not { QueueLength: > 0 });
        if (schedule.IsBurstDue(now))
        {
            _snapshots.Enqueue(_sampler.Take(_stop.Token));
            schedule.NoteBurst(now, _time.Moment(), _counters.CpuIsFull);
        }
    }

    private void StopSteps()
    {
        _stop.Cancel();
        _steps?.Dispose();
        _steps = null;
    }
}
