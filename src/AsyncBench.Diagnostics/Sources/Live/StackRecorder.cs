using System.Collections.Concurrent;
using AsyncBench.Common.Timing;
using AsyncBench.Diagnostics.Sources.Events;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>
/// The part of a recording that costs the process something: each wait, its stacks now and then, and on request its
/// requests.
/// </summary>
internal sealed class StackRecorder : IDisposable
{
    private static readonly TimeSpan StepInterval = TimeSpan.FromMilliseconds(15);

    private readonly CounterProbe _counters;
    private readonly TimeProvider _time;
    private readonly StackSampler _sampler;
    private readonly OpenTrace _waitTrace;
    private readonly WaitLog _waits = new();
    private readonly ConcurrentQueue<RawSnapshot> _snapshots = new();
    private readonly CancellationTokenSource _stop = new();
    private readonly BurstSchedule _schedule;
    private Repeater? _steps;

    /// <summary>Takes the stacks as they are, and goes on in the background.</summary>
    /// <exception cref="EventPipeException">The process did not answer.</exception>
    public StackRecorder(
        Attachment process,
        CounterProbe counters,
        LockOwners lockOwners,
        TimeProvider time,
        CancellationToken cancellation)
    {
        _counters = counters;
        _time = time;
        _sampler = new StackSampler(process, lockOwners, time);
        _waitTrace = OpenTrace.StartWithStacks(process, [WaitLog.Provider], _waits.Listen, cancellation);
        Requests = new RequestTrace(process);
        TakeSnapshot(cancellation);
        _schedule = new BurstSchedule(time.Moment());
        _steps = new Repeater("Stacks", StepInterval, () => EventPipe.IfAnswered(Step));
    }

    public RequestTrace Requests { get; }

    public IEnumerable<OpenTrace> Traces => Requests.Trace is { } requests ? [_waitTrace, requests] : [_waitTrace];

    public void BeginPhase() => _schedule.BeginPhase(_time.Moment());

    public void TakeSnapshot(CancellationToken cancellation) =>
        EventPipe.IfAnswered(() => _snapshots.Enqueue(_sampler.Take(cancellation)));

    /// <summary>Between two moments on the <c>Clock</c>.</summary>
    public RawRecording AddTo(RawRecording recording, TimeSpan from, TimeSpan to) =>
        recording with
        {
            Snapshots = [.. _snapshots.Where(snapshot => snapshot.At >= from)],

            // With some lost, one wait's start would meet another's end. The snapshots see the waits too.
            Waits = _waitTrace.HasLostEvents ? [] : _waits.Between(from, to),
            Requests = Requests.Logs,
        };

    public void ForgetBefore(TimeSpan time) => _snapshots.DropWhile(snapshot => snapshot.At < time);

    public void StopSteps()
    {
        _stop.Cancel();
        _steps?.Dispose();
        _steps = null;
    }

    public void Dispose()
    {
        StopSteps();
        Requests.Dispose();
        _waitTrace.Dispose();
        _stop.Dispose();
    }

    private void Step()
    {
        var now = _time.Moment();
        _counters.EnsureSource(_stop.Token);
        Requests.Step(now, _stop.Token);
        _schedule.NoteQueue(now, isEmpty: _counters.Latest is not { QueueLength: > 0 });
        if (_schedule.IsBurstDue(now))
        {
            TakeSnapshot(_stop.Token);
            _schedule.NoteBurst(now, _time.Moment(), _counters.CpuIsFull);
        }
    }
}
