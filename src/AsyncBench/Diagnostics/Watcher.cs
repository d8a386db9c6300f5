using System.Collections.Concurrent;
using System.Text.RegularExpressions;
using AsyncBench.Common.Hosting;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Probes;
using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Analysis;
using AsyncBench.Diagnostics.Attaching;
using AsyncBench.Diagnostics.Tracing;

namespace AsyncBench.Diagnostics;

/// <summary>Watches one process: its counters all the time, and its stacks now and then.</summary>
internal sealed partial class Watcher : IDisposable
{
    /// <summary>
    /// Names are fetched once the first requests have run, in case the process does not live to the end. That takes
    /// CPU, so it is put off while there is none to spare.
    /// </summary>
    private static readonly TimeSpan FirstNamesAfter = TimeSpan.FromSeconds(1.5);
    private static readonly TimeSpan AlertAtMostEvery = TimeSpan.FromSeconds(30);
    private static readonly TimeSpan LongestSilence = TimeSpan.FromSeconds(15);

    private readonly Attachment _process;
    private readonly Symbols _symbols = new();
    private readonly StackSampler _sampler;
    private readonly CounterProbe _counters;
    private readonly ConcurrentQueue<RawSnapshot> _snapshots = new();
    private readonly CancellationTokenSource _stop = new();
    private readonly CpuQuota? _quota;
    private Repeater? _bursts;
    private TimeSpan _start;
    private TimeSpan _alertSince;
    private TimeSpan _nextBurst;
    private TimeSpan? _nextNames;
    private TimeSpan _lastCalm;
    private bool _workWaits;

    public Watcher(Attachment process, int? minThreads, CancellationToken cancellation)
    {
        (_process, _sampler, _quota) = (process, new StackSampler(process), process.ReadQuota());
        _counters = new CounterProbe(process, minThreads, _symbols, cancellation);
    }

    public IProbe Probe => _counters;

    public string? Fault =>
        _counters.HasEnded ? $"Process {_process.Info.Id} exited while it was watched."
        : _counters.Silence > LongestSilence
            ? $"Process {_process.Info.Id} has sent no counters for {Duration.Format(LongestSilence)}. "
                + "It is frozen, or has EventSource support turned off."
        : null;

    /// <summary>Call just before each phase. The first call takes the stacks as they are at the attach.</summary>
    public void BeginPhase(CancellationToken cancellation)
    {
        if (_bursts is null)
        {
            TakeSnapshot(cancellation);
            while (_counters.Latest is null && !cancellation.WaitHandle.WaitOne(20))
            {
                if (Fault is { } fault)
                {
                    throw UserException.CouldNotMeasure(fault);
                }
            }

            (_start, _nextNames) = (Clock.Now, Clock.Now + FirstNamesAfter);
        }

        (_alertSince, _nextBurst) = (Clock.Now, Clock.Now + BurstSchedule.Shortest);
        _bursts ??= new Repeater("Stack bursts", TimeSpan.FromMilliseconds(15), Step);
    }

    /// <summary>Ends the tracing, and judges what it gathered.</summary>
    public Diagnosis Finish(IReadOnlyList<string> allowed)
    {
        StopBursts();
        _counters.Stop();
        using var frames = new FrameReader(_symbols, _snapshots, _process.Locate);
        var runtime = _symbols
            .Modules.Values.Select(path => RuntimeFolder().Match(path))
            .FirstOrDefault(match => match.Success)
            ?.Groups["version"]
            .Value;
        return Diagnostician.Diagnose(
            _snapshots.Select(frames.Read),
            [.. _counters.History],
            _counters.Cores,
            _start,
            allowed
        ) with
        {
            Process = new WatchedProcess(
                _process.Info.Id,
                frames.Program,
                runtime is null ? null : $".NET {runtime}",
                _counters.Cores,
                _quota?.Cores
            ),
        };
    }

    public void Dispose()
    {
        StopBursts();
        _counters.Dispose();
        _stop.Dispose();
    }

    private void StopBursts()
    {
        _stop.Cancel();
        _bursts?.Dispose();
        _bursts = null;
    }

    private void Step()
    {
        var now = Clock.Now;
        NoticeStarvation(now);
        try
        {
            if (now >= _nextBurst)
            {
                TakeSnapshot(_stop.Token);
                _nextBurst = now + BurstSchedule.Gap(now - _alertSince, burst: Clock.Now - now, _counters.CpuIsFull);
            }
            else if (now >= _nextNames && (!_counters.CpuIsFull || now >= _nextNames + AlertAtMostEvery))
            {
                _nextNames = null;
                _symbols.Refresh(_process.Client, _stop.Token);
            }
        }
        catch (Exception fault) when (fault is PipeException or OperationCanceledException)
        {
            // The counters tell whether the process has gone.
        }
    }

    /// <summary>
    /// When work has begun to wait, and still waits at the next reading, the stacks are wanted at once.
    /// </summary>
    private void NoticeStarvation(TimeSpan now)
    {
        _lastCalm = _counters.Latest is { QueueLength: > 0 } ? _lastCalm : now;
        var workWaits = now - _lastCalm > TimeSpan.FromSeconds(0.75);
        if (workWaits && !_workWaits && now - _alertSince > AlertAtMostEvery)
        {
            (_alertSince, _nextBurst, _nextNames) = (now, now, now + FirstNamesAfter);
        }

        _workWaits = workWaits;
    }

    private void TakeSnapshot(CancellationToken cancellation)
    {
        try
        {
            _snapshots.Enqueue(_sampler.Take(cancellation));
        }
        catch (PipeException)
        {
            // A snapshot fewer. Too few make the verdict unknown.
        }
    }

    [GeneratedRegex(@"Microsoft\.NETCore\.App[\\/](?<version>[^\\/]+)[\\/]")]
    private static partial Regex RuntimeFolder();
}
