using AsyncBench.Cli.Wording;
using AsyncBench.Common;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Diagnosing;
using AsyncBench.Diagnostics.Analysis;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Sources.Live;

namespace AsyncBench.Watching;

/// <summary>Attaches to the service, watches it until it exits, and attaches to the next.</summary>
internal sealed class WatchLoop(ProcessSelector selector, IncidentStore store, Blame blame, RunLog log)
{
    /// <summary>Readings come each second, and stacks are wanted soon after one. Each step costs some CPU.</summary>
    private static readonly TimeSpan StepInterval = TimeSpan.FromMilliseconds(125);
    private static readonly TimeSpan TimeBetweenAttempts = TimeSpan.FromSeconds(1);
    private static readonly TimeSpan TimeBetweenTidying = TimeSpan.FromSeconds(5);
    private static readonly TimeSpan TimeBetweenSignsOfLife = TimeSpan.FromHours(1);

    private TimeSpan _nextTidying;
    private TimeSpan _nextSignOfLife = log.Time.Moment() + TimeBetweenSignsOfLife;
    private string? _lastState;

    /// <summary>Only a name or a port leads to the process that follows a restart.</summary>
    private bool CanAttachAgain => selector is ProcessSelector.Name or ProcessSelector.DiagnosticPort;

    /// <exception cref="UserException">The process has gone, and there is no way to find the next.</exception>
    public void Run(CancellationToken cancellation)
    {
        WarmUp(cancellation);
        while (!cancellation.IsCancellationRequested)
        {
            using var service = new SelectedService(selector, log.Tell, log.Time);
            try
            {
                var process = service.Attach(url: null, cancellation);
                using var recorder = LiveRecorder.Start(process, service.MinThreads, log.Time, cancellation);
                WatchUntilExit(recorder, cancellation);
            }
            catch (Exception) when (cancellation.IsCancellationRequested)
            {
                return;
            }
            catch (UserException fault) when (MayPass(fault))
            {
                TellOnce($"{fault.Message} Waiting for the service.");
                Wait(TimeBetweenAttempts, cancellation);
            }
            catch (UserException)
            {
                service.TellLastOutput();
                throw;
            }
        }
    }

    /// <summary>
    /// A short incident is over before cold code has taken its stacks, so the watch looks at itself first.
    /// </summary>
    private void WarmUp(CancellationToken cancellation)
    {
        try
        {
            using var self = Attachment.ToProcess(Environment.ProcessId, cancellation);
            using var recorder = LiveRecorder.Start(self, minThreads: null, log.Time, cancellation);
            recorder.StartStacks();
            StarvationAnalyzer.Analyze(recorder.ToRecording(own: []), TimeRange.All, allowed: []);
            recorder.StopStacks();
        }
        catch (Exception fault) when (fault is UserException or OperationCanceledException)
        {
            // Its own diagnostics may be turned off.
        }
    }

    /// <summary>Two processes share a name for a moment as a service restarts. A bad port stays bad.</summary>
    private bool MayPass(UserException fault) =>
        CanAttachAgain && !(fault.IsBadInput && selector is ProcessSelector.DiagnosticPort && _lastState is null);

    private void WatchUntilExit(LiveRecorder recorder, CancellationToken cancellation)
    {
        var watcher = new Watcher(recorder, store, blame, log.Time);
        while (!recorder.HasExited && !cancellation.IsCancellationRequested)
        {
            var state = recorder.IsFrozen ? "sends no counters, and may be frozen" : "is being watched";
            TellOnce($"Process {recorder.ProcessId} {state}.");
            watcher.Step();
            Wait(StepInterval, cancellation);
        }

        var hasExited = recorder.HasExited;
        watcher.Stop(hasExited ? IncidentEnd.ProcessExited : IncidentEnd.WatchStopped);
        if (hasExited)
        {
            throw UserException.CouldNotMeasure($"Process {recorder.ProcessId} exited.");
        }

        recorder.Stop();
    }

    private void TellOnce(string state)
    {
        if (state != _lastState)
        {
            log.Tell(state);
            _lastState = state;
        }
    }

    private void Wait(TimeSpan length, CancellationToken cancellation)
    {
        var now = log.Time.Moment();
        if (now >= _nextTidying)
        {
            _nextTidying = now + TimeBetweenTidying;
            store.Tidy();
        }

        if (now >= _nextSignOfLife)
        {
            _nextSignOfLife = now + TimeBetweenSignsOfLife;
            log.Tell($"{_lastState} {Text.Count(store.Count, "incident")} so far.");
        }

        cancellation.WaitHandle.WaitOne(length);
    }
}
