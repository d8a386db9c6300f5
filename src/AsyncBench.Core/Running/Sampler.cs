using AsyncBench.Common.Probing;
using AsyncBench.Core.Load;
using AsyncBench.Core.Probes;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Running;

/// <summary>
/// Turns a stretch of time into samples, at least one a second, and into one longer sample for each interval.
/// </summary>
internal sealed class Sampler
{
    private readonly Phase _phase;
    private readonly Target _target;
    private readonly Action<RunEvent> _post;
    private readonly TimeSpan _start;
    private readonly TimeSpan _interval;
    private readonly int _samplesPerInterval;
    private readonly Tally _intervalTally = new();
    private Mark _sampleStart;
    private Mark _intervalStart;
    private long _tick = 1;

    public Sampler(Phase phase, Target target, TimeSpan start, TimeSpan interval, Action<RunEvent> post)
    {
        (_phase, _target, _start, _interval, _post) = (phase, target, start, interval, post);
        _samplesPerInterval = (int)Math.Ceiling(interval.TotalSeconds);
        _sampleStart = _intervalStart = MarkAt(start);
    }

    /// <summary>When the next sample is due. Ticks are counted from the start, so that they never drift.</summary>
    public TimeSpan Due => _start + (_interval * _tick / _samplesPerInterval);

    public Sample Take(TimeSpan now, Tally tally, int inFlight, bool draining)
    {
        var mark = MarkAt(now);
        var sample = Between(_sampleStart, mark, tally, inFlight, draining);
        _sampleStart = mark;
        _post(new RunEvent.SampleTaken(_phase, sample));

        _intervalTally.Add(tally);
        var endsInterval = false;
        for (; Due <= now; _tick++)
        {
            endsInterval |= _tick % _samplesPerInterval == 0;
        }

        if (endsInterval)
        {
            EndInterval(inFlight);
        }

        return sample;
    }

    /// <summary>Gives a stretch that was shorter than one interval its line too.</summary>
    public void Finish()
    {
        if (_intervalStart.At == _start && _sampleStart.At > _start)
        {
            EndInterval(inFlight: 0);
        }
    }

    private void EndInterval(int inFlight)
    {
        _post(
            new RunEvent.IntervalEnded(
                _phase,
                Between(_intervalStart, _sampleStart, _intervalTally, inFlight, draining: false)
            )
        );
        _intervalStart = _sampleStart;
        _intervalTally.Clear();
    }

    private Mark MarkAt(TimeSpan moment) => new(moment, _target.Probe?.Latest, MachineCpu.Read());

    private Sample Between(Mark from, Mark to, Tally tally, int inFlight, bool draining)
    {
        var (length, latency) = ((to.At - from.At).TotalSeconds, tally.Latency.Summarize());
        var (before, after) = (from.Server, to.Server);
        var serverSeconds = after?.Seconds - before?.Seconds is > 0 and var seconds ? seconds : (double?)null;
        return new Sample
        {
            Seconds = Math.Round((to.At - _start).TotalSeconds, 3),
            LengthSeconds = Math.Round(length, 4),
            Draining = draining,
            RequestsPerSecond =
                _target.Load is null || length <= 0 ? null : Math.Round(tally.Successes.Count / length, 2),
            Succeeded = tally.Successes.Count,
            Errors = tally.Failed + tally.Unfinished,
            InFlight = inFlight,
            P50Ms = latency.P50,
            P99Ms = latency.P99,
            MaxMs = latency.Max,
            Threads = after?.Threads,
            BusyThreads = after?.BusyThreads,
            QueueLength = after?.QueueLength,
            CpuCores = Round((after?.CpuSeconds - before?.CpuSeconds) / serverSeconds),
            MemoryMb = Round(after?.MemoryBytes / 1e6),
            LockContentions = after?.LockContentions - before?.LockContentions,
            GcPauseMs = Round(after?.GcPauseMs - before?.GcPauseMs),
            MachineCpu = Round(MachineCpu.BusyShare(from.Machine, to.Machine)),
        };
    }

    private static double? Round(double? value) => value is { } known ? Math.Round(known, 2) : null;

    private sealed record Mark(TimeSpan At, ProbeReading? Server, MachineCpu? Machine);
}
