using AsyncBench.Common.Timing;
using AsyncBench.Core.Results;
using AsyncBench.Diagnosing;
using AsyncBench.Diagnostics.Analysis;
using AsyncBench.Diagnostics.Recordings;

namespace AsyncBench.Watching;

/// <summary>
/// Watches one process. While all is well it only reads counters. When work waits it takes stacks, and an incident
/// begins once those show why.
/// </summary>
internal sealed class Watcher(IFlightRecorder recorder, IncidentStore store, Blame blame, TimeProvider time)
{
    /// <summary>Stacks are worth a look from this wait on. A healthy pool at full load stays below it.</summary>
    private const double SuspectMs = 2;

    /// <summary>An incident too short for a verdict of starved needs this wait in one reading.</summary>
    private const double BriefIncidentMs = 50;

    /// <summary>After a look that found nothing, a wait this many times as long gets another at once.</summary>
    private const double WorseFactor = 4;

    private static readonly TimeSpan LeadUp = TimeSpan.FromMinutes(1);

    /// <summary>The readings before the stacks begin, from which the analysis takes the wait.</summary>
    private static readonly TimeSpan Margin = TimeSpan.FromSeconds(2);

    /// <summary>Three readings without a wait end a look or an incident.</summary>
    private static readonly TimeSpan Calm = TimeSpan.FromSeconds(3);

    /// <summary>A pool that has grown enough stops waiting for a while, although the blocking goes on.</summary>
    private static readonly TimeSpan MaxCalmWhileBlocked = TimeSpan.FromMinutes(1);
    private static readonly TimeSpan MinPause = TimeSpan.FromMilliseconds(250);
    private static readonly TimeSpan MaxLook = TimeSpan.FromSeconds(10);
    private static readonly TimeSpan TimeBetweenLooks = TimeSpan.FromMinutes(1);

    /// <summary>A service that has just started is bound by the CPU while it is compiled.</summary>
    private static readonly TimeSpan WarmUp = TimeSpan.FromSeconds(30);

    private readonly TimeSpan _attachedAt = time.Moment();
    private readonly Queue<PoolReading> _leadUp = new();
    private PoolReading? _latest;
    private Look? _look;
    private OpenIncident? _incident;
    private Look? _fruitless;
    private double _previousWaitMs;

    /// <summary>Call several times a second.</summary>
    public void Step()
    {
        var now = time.Moment();
        if (recorder.Poll() is { } reading && !ReferenceEquals(reading, _latest))
        {
            Add(reading, now);
        }

        if (_look is { } look && now >= look.NextJudgement)
        {
            Judge(look, now);
        }
    }

    /// <summary>Ends an incident that is still open.</summary>
    public void Stop(IncidentEnd end)
    {
        if (_look is { } look && _incident is null)
        {
            Judge(look, time.Moment());
        }

        EndLook(end);
    }

    /// <summary>
    /// By Little's law, from one reading. While nothing is finished, the wait is as long as the reading.
    /// </summary>
    private static double WaitMsOf(PoolReading reading) =>
        reading.QueueLength == 0 || reading.Completed is not { } completed
            ? 0
            : Math.Min(1000, 1000.0 * reading.QueueLength / completed);

    private void Add(PoolReading reading, TimeSpan now)
    {
        _latest = reading;
        _leadUp.Enqueue(reading);
        while (_leadUp.Peek().At < now - LeadUp - MaxLook)
        {
            _leadUp.Dequeue();
        }

        recorder.ForgetBefore(now - (2 * LeadUp));
        _incident?.Add(reading);

        var waitMs = WaitMsOf(reading);
        var hasDeadlock = recorder.HasDeadlock;
        var isSuspect = waitMs >= SuspectMs || hasDeadlock;
        if (_look is null && isSuspect && (hasDeadlock || IsWorthLooking(waitMs, now)) && recorder.StartStacks())
        {
            _look = new Look(reading.At);
        }

        if (_look is not null && isSuspect)
        {
            _look.LastTrouble = reading.At;
            _look.LastWait = reading.At;
            _look.WorstMs = Math.Max(_look.WorstMs, waitMs);
        }

        _previousWaitMs = waitMs;
    }

    /// <summary>A service that always has a queue is not sampled all the time, but a new and long wait is.</summary>
    private bool IsWorthLooking(double waitMs, TimeSpan now)
    {
        if (_fruitless is null || now - _fruitless.Start > TimeBetweenLooks)
        {
            return true;
        }

        var hasJumped = waitMs >= BriefIncidentMs && waitMs > WorseFactor * _previousWaitMs;
        return hasJumped || waitMs > WorseFactor * _fruitless.WorstMs;
    }

    private void Judge(Look look, TimeSpan now)
    {
        var since = Duration.Max(look.Start - Margin, now - LeadUp);
        var recording = recorder.ToRecording(blame.Own, since);
        var diagnosis = StarvationAnalyzer.Analyze(recording, TimeRange.All, blame.Allowed);
        if (_incident is null && IsIncident(diagnosis, look, now))
        {
            recorder.TraceRequests();
            _incident = store.Begin(recorder.ProcessId, _leadUp, look.Start);
        }

        if (_incident is not null)
        {
            var lastMoments = new TimeRange(now - TimeSpan.FromSeconds(1.5), TimeSpan.MaxValue);
            var stillBlocks = now - look.LastWait < MaxCalmWhileBlocked
                && StarvationAnalyzer.Analyze(recording, lastMoments, blame.Allowed).Verdict >= Verdict.Blocking;
            look.LastTrouble = stillBlocks ? now : look.LastTrouble;
            _incident.Update(diagnosis, isOfWholeIncident: since < look.Start, until: look.LastTrouble);
        }

        // An incident that lasts is judged and saved less often.
        var pause = _incident is null
            ? MinPause
            : Duration.Min(Duration.Max((now - look.Start) / 8, 3 * MinPause), Calm);
        look.NextJudgement = time.Moment() + pause;
        if (now - look.LastTrouble > Calm || (_incident is null && now - look.Start > MaxLook))
        {
            _fruitless = _incident is null ? look : null;
            EndLook(IncidentEnd.Recovered);
        }
    }

    private bool IsIncident(Diagnosis diagnosis, Look look, TimeSpan now) =>
        diagnosis.Deadlocks.Count > 0 || (diagnosis.VerdictWithoutAllowed ?? diagnosis.Verdict) switch
        {
            Verdict.Starved => true,
            Verdict.Blocking =>
                look.WorstMs >= BriefIncidentMs && diagnosis.Facts?.BlockedThreads > diagnosis.Facts?.RunningThreads,
            Verdict.CpuBound =>
                look.WorstMs >= BriefIncidentMs && now - look.Start > Calm && look.Start - _attachedAt > WarmUp,
            _ => false,
        };

    private void EndLook(IncidentEnd end)
    {
        _incident?.End(end);
        _incident = null;
        _look = null;
        recorder.StopStacks();
    }

    /// <summary>A time in which stacks are taken.</summary>
    private sealed class Look(TimeSpan start)
    {
        public TimeSpan Start => start;

        /// <summary>When work last waited, or threads were last in a deadlock.</summary>
        public TimeSpan LastWait { get; set; }

        /// <summary>The same, or when threads were last blocked.</summary>
        public TimeSpan LastTrouble { get; set; }

        public TimeSpan NextJudgement { get; set; }

        public double WorstMs { get; set; }
    }
}
