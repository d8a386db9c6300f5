using AsyncBench.Common;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;
using AsyncBench.Diagnostics.Analysis;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Sources.Live;
using AsyncBench.Servers;

namespace AsyncBench.Diagnosing;

/// <summary>One run of <c>diagnose</c>: attaches before the first request, records, and then analyses.</summary>
/// <param name="own">The patterns of <c>--own</c>.</param>
/// <param name="needsWholeDrain">Whether the load's own figures matter as much as the diagnosis.</param>
internal sealed class DiagnoseSession(
    ProcessSelector selector,
    ServiceTargets targets,
    IReadOnlyList<string> own,
    bool needsWholeDrain,
    RunLog log) : IDisposable
{
    /// <summary>Long enough for <c>dotnet run</c> to restore and build.</summary>
    private static readonly TimeSpan StartTimeout = TimeSpan.FromMinutes(3);

    /// <summary>How long a running service gets to listen, and a listening one to show as a .NET process.</summary>
    private static readonly TimeSpan ReadyTimeout = TimeSpan.FromSeconds(5);

    /// <summary>When each group of phases began, in the recording's time.</summary>
    private readonly List<TimeSpan> _groupStarts = [];
    private StartedService? _service;
    private Attachment? _attachment;
    private LiveRecorder? _recorder;
    private RouteFinder? _routeFinder;
    private IDisposable? _suspendGuard;

    public Target Open(Phase phase, CancellationToken cancellation)
    {
        var recorder = _recorder ?? Attach(phase, cancellation);
        var target = phase.Kind == PhaseKind.Load ? WaitForUrl(phase, cancellation) : new Target();
        var start = recorder.BeginPhase(cancellation);
        if (!phase.WithPrevious)
        {
            _groupStarts.Add(start);
        }

        if (phase.Kind == PhaseKind.Watch || phase.WithPrevious)
        {
            _routeFinder ??= new RouteFinder(recorder);
        }

        // The requests that a skipped drain leaves in the service would run into the next phase.
        var isLast = _groupStarts.Count == log.Plan.Scenario.Groups().Count * log.Plan.Repeats;
        return target with
        {
            Probe = recorder.Probe,
            Fault = () => recorder.Fault,
            SkipsDrain = () => isLast && !needsWholeDrain && IsStarved(recorder.ToRecording(own, since: start)),
        };
    }

    /// <summary>The results with the diagnosis, and with each phase's own verdict.</summary>
    /// <param name="allowed">The patterns of <c>--allow</c>.</param>
    public RunResults Finish(RunResults results, IReadOnlyList<string> allowed)
    {
        StopFindingRoutes();
        _recorder?.Stop();
        var recording = _recorder?.ToRecording(own);
        if (results.Fault is not null && _service?.OutputIfEnded() is { Count: > 0 } lines)
        {
            log.Tell(string.Join("\n  ", ["The command's last output:", .. lines]));
        }

        if (recording is null)
        {
            return results with { Diagnosis = Diagnosis.Unknown(VerdictReason.NotAttached) };
        }

        return new PhaseDiagnoses(results, log.Plan.Scenario, _groupStarts).Judge(recording, allowed);
    }

    public void Dispose()
    {
        StopFindingRoutes();
        _recorder?.Dispose();
        _suspendGuard?.Dispose();
        _attachment?.Dispose();
        _service?.Dispose();
    }

    private static bool IsStarved(Recording recording) =>
        StarvationAnalyzer.Analyze(recording, TimeRange.All, allowed: []).Verdict == Verdict.Starved;

    private void StopFindingRoutes()
    {
        _routeFinder?.Dispose();
        _routeFinder = null;
    }

    private LiveRecorder Attach(Phase firstPhase, CancellationToken cancellation)
    {
        _attachment = selector switch
        {
            ProcessSelector.Id id => Attachment.ToProcess(id.Value, cancellation),
            ProcessSelector.Name name => Attachment.ToProcess(Processes.FindByName(name.Value), cancellation),
            ProcessSelector.DiagnosticPort port => WaitAtPort(port.Path, cancellation),
            ProcessSelector.Start start => StartService(start, firstPhase, cancellation),
            _ => throw new InvalidOperationException("The process is selected in an unknown way."),
        };
        _suspendGuard = SuspendGuard.Start(log.Tell);
        var minThreads = (selector as ProcessSelector.Start)?.MinThreads;
        _recorder = LiveRecorder.Start(_attachment, minThreads, log.Time, cancellation);
        log.Tell($"Attached to process {_attachment.ProcessId}.");
        return _recorder;
    }

    private Attachment WaitAtPort(string path, CancellationToken cancellation)
    {
        log.Tell($"Waiting for a process that is started with DOTNET_DiagnosticPorts={path}");
        return Attachment.ToPort(path, cancellation);
    }

    private Attachment StartService(ProcessSelector.Start start, Phase firstPhase, CancellationToken cancellation)
    {
        // Load on a service that was already there would be judged by the stacks of another.
        var hasLoad = firstPhase.Kind == PhaseKind.Load;
        if (hasLoad && targets.TryOpen(firstPhase, cancellation) is not null)
        {
            throw UserException.CouldNotMeasure(
                "Something already listens at that URL, before the command was started. "
                    + "Stop it, or attach to it with --pid.");
        }

        var waiting = hasLoad ? ", and waiting until the URL accepts connections" : "";
        log.Tell($"Starting {start.Command[0]}{waiting}...");
        var service = StartedService.Start(start, log.Time);
        _service = service;

        var port = hasLoad ? WaitForUrl(firstPhase, cancellation).Load?.Address.Port : null;
        var timeout = hasLoad ? ReadyTimeout : StartTimeout;
        return WaitFor(() => service.TryAttach(port, cancellation), timeout, cancellation)
            ?? throw UserException.CouldNotMeasure(
                "The command started no .NET process that can be attached to. "
                    + "Is DOTNET_EnableDiagnostics=0 set, or does it run in a container?");
    }

    private Target WaitForUrl(Phase phase, CancellationToken cancellation)
    {
        var mayBeStarting = selector is ProcessSelector.Start or ProcessSelector.DiagnosticPort;
        var timeout = mayBeStarting ? StartTimeout : ReadyTimeout;
        return WaitFor(() => targets.TryOpen(phase, cancellation), timeout, cancellation)
            ?? throw targets.NotListening(phase);
    }

    /// <summary>Null if the time ran out. A service that has ended will never be ready, and throws at once.</summary>
    private T? WaitFor<T>(Func<T?> attempt, TimeSpan timeout, CancellationToken cancellation)
        where T : class
    {
        return Retry.Until(Attempt, timeout, log.Time, cancellation);

        T? Attempt(TimeSpan waited)
        {
            var result = attempt();
            if (result is null)
            {
                ThrowIfEnded();
            }

            return result;
        }
    }

    private void ThrowIfEnded()
    {
        if (_service?.ExitCode is { } code)
        {
            throw UserException.CouldNotMeasure($"The command exited with code {code} before the service was ready.");
        }

        if (_recorder?.Fault is { } fault)
        {
            throw UserException.CouldNotMeasure(fault);
        }
    }
}
