using AsyncBench.Common.Timing;
using AsyncBench.Core.Probes;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Sources.Events;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>
/// Makes a <see cref="Recording"/> of a running process. Its times count from the first phase, or are moments on the
/// <c>Clock</c> if there is none.
/// </summary>
public sealed class LiveRecorder : IFlightRecorder
{
    /// <summary>The first reading comes a second after the attach, and the second is the first with rates.</summary>
    private static readonly TimeSpan MaxWaitForReadings = TimeSpan.FromSeconds(2.5);

    /// <summary>An out-of-date owner can close a circle for a moment.</summary>
    private static readonly TimeSpan MinDeadlock = TimeSpan.FromSeconds(1);

    private readonly Attachment _process;
    private readonly TimeProvider _time;
    private readonly CounterProbe _counters;
    private readonly RuntimeTrace _runtime;
    private readonly Silence _silence;
    private readonly double? _quotaCores;
    private StackRecorder? _stacks;

    /// <summary>The recording's time zero and its end, on the <c>Clock</c>.</summary>
    private TimeSpan _origin;
    private TimeSpan? _end;

    private LiveRecorder(Attachment process, int? minThreads, TimeProvider time, CancellationToken cancellation)
    {
        _process = process;
        _time = time;
        _silence = new Silence(time);
        _quotaCores = process.ReadQuota()?.Cores;
        _counters = new CounterProbe(process, minThreads, time, cancellation);
        try
        {
            _runtime = new RuntimeTrace(process, cancellation);
            _runtime.FetchNames(process, cancellation);
            _counters.EnsureSource(cancellation);
        }
        catch
        {
            // A watch tries again, and must not leave a trace behind each time.
            _runtime?.Dispose();
            _counters.Dispose();
            throw;
        }
    }

    public IProbe Probe => _counters;

    public int ProcessId => _process.ProcessId;

    /// <summary>The present, in the recording's time.</summary>
    public TimeSpan Now => _time.Moment() - _origin;

    public bool HasExited => _runtime.Trace.HasEnded;

    public bool IsFrozen => _silence.IsTooLong(_counters.LastHeardAt);

    public bool HasDeadlock => _runtime.LockOwners.HasCircle(since: _time.Moment() - MinDeadlock);

    /// <summary>Why the recording cannot go on; null while it can.</summary>
    public string? Fault
    {
        get
        {
            if (HasExited)
            {
                return $"Process {ProcessId} exited while it was watched.";
            }

            if (IsFrozen)
            {
                return $"Process {ProcessId} has sent no counters for {Duration.Format(Silence.Limit)}. "
                    + "It is frozen, or has EventSource support turned off.";
            }

            return null;
        }
    }

    /// <summary>A process whose counters have stopped is frozen, and is not waited for.</summary>
    private TimeSpan StopTimeout => _counters.Latest is null ? TimeSpan.FromSeconds(2) : EventPipe.Timeout;

    /// <param name="minThreads">The pool's minimum, where it is known.</param>
    public static LiveRecorder Start(
        Attachment process,
        int? minThreads,
        TimeProvider time,
        CancellationToken cancellation) =>
        process.Watch(() => new LiveRecorder(process, minThreads, time, cancellation));

    /// <summary>Call just before each phase. The first call takes the stacks as they are.</summary>
    /// <returns>The phase's start, in the recording's time.</returns>
    public TimeSpan BeginPhase(CancellationToken cancellation)
    {
        if (_stacks is not null)
        {
            _stacks.BeginPhase();
            return Now;
        }

        _stacks = _process.Watch(() => NewStackRecorder(cancellation));
        _origin = _time.Moment();
        return TimeSpan.Zero;
    }

    public PoolReading? Poll()
    {
        if (_stacks is null)
        {
            EventPipe.IfAnswered(() => _counters.EnsureSource(CancellationToken.None));
        }

        return _counters.LastReading;
    }

    public bool StartStacks()
    {
        EventPipe.IfAnswered(() => _stacks ??= NewStackRecorder(CancellationToken.None));
        return _stacks is not null;
    }

    public void StopStacks()
    {
        using var stacks = _stacks;
        _stacks = null;
        stacks?.StopSteps();
        OpenTrace.StopAll(stacks?.Traces ?? [], StopTimeout);
        _process.Stacks.Forget();
    }

    public void TraceRequests() => _stacks?.Requests.Request();

    public void ForgetBefore(TimeSpan time)
    {
        _counters.ForgetBefore(_origin + time);
        _stacks?.ForgetBefore(_origin + time);
        _runtime.LockOwners.ForgetBefore(_origin + time);
        _runtime.Symbols.ForgetBefore(_origin + time);
    }

    /// <summary>Ends the tracing, with a last look at the stacks.</summary>
    public void Stop()
    {
        Retry.Until(_ => HasEnoughReadings() ? this : null, MaxWaitForReadings, _time, CancellationToken.None);
        _stacks?.StopSteps();
        if (_counters.Latest is not null && !HasExited)
        {
            _stacks?.TakeSnapshot(CancellationToken.None);
        }

        _end = _time.Moment();
        OpenTrace.StopAll([.. _stacks?.Traces ?? [], _runtime.Trace, .. _counters.Traces], StopTimeout);
    }

    public Recording ToRecording(IReadOnlyList<string> own, TimeSpan? since = null)
    {
        var from = _origin + since ?? TimeSpan.MinValue;
        var process = _process.Describe() with { Cores = _counters.Cores, CpuQuota = _quotaCores };
        var raw = new RawRecording(process, _runtime.Symbols, _process.Files())
        {
            Readings = [.. _counters.Readings.Where(reading => reading.At >= from)],
            LockOwners = _runtime.LockOwners,
            HasLostEvents = _runtime.HasLostEvents,
        };
        return (_stacks?.AddTo(raw, from, _end ?? _time.Moment()) ?? raw).WithNames(_origin, own);
    }

    public void Dispose()
    {
        _stacks?.Dispose();
        _runtime.Dispose();
        _counters.Dispose();
    }

    private StackRecorder NewStackRecorder(CancellationToken cancellation) =>
        new(_process, _counters, _runtime.LockOwners, _time, cancellation);

    private bool HasEnoughReadings() => _counters.Readings.Count >= 2 || HasExited;
}
