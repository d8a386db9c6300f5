using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;
using AsyncBench.Diagnostics.Analysis;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Sources.Live;
using AsyncBench.Servers;

namespace AsyncBench.Diagnosing;

/// <summary>One run of <c>diagnose</c>: attaches before the first request, records, and then analyses.</summary>
/// <param name="needsWholeDrain">Whether the load's own figures matter as much as the diagnosis.</param>
internal sealed class DiagnoseSession(
    ProcessSelector selector,
    ServiceTargets targets,
    Blame blame,
    bool needsWholeDrain,
    RunLog log) : IDisposable
{
    private readonly SelectedService _service = new(selector, log.Tell, log.Time);

    /// <summary>When each group of phases began, in the recording's time.</summary>
    private readonly List<TimeSpan> _groupStarts = [];
    private LiveRecorder? _recorder;
    private RouteFinder? _routeFinder;

    public Target Open(Phase phase, CancellationToken cancellation)
    {
        var url = phase.Kind == PhaseKind.Load ? targets.UrlOf(phase) : null;
        var recorder = _recorder ??= Attach(url, cancellation);
        var target = new Target();
        if (url is not null)
        {
            _service.WaitUntilListening(url, () => recorder.Fault, cancellation);
            target = targets.Open(phase, cancellation);
        }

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
            SkipsDrain = () => isLast && !needsWholeDrain && IsStarved(recorder.ToRecording(blame.Own, since: start)),
        };
    }

    /// <summary>The results with the diagnosis, and with each phase's own verdict.</summary>
    public RunResults Finish(RunResults results)
    {
        StopFindingRoutes();
        _recorder?.Stop();
        var recording = _recorder?.ToRecording(blame.Own);
        if (results.Fault is not null)
        {
            _service.TellLastOutput();
        }

        if (recording is null)
        {
            return results with { Diagnosis = Diagnosis.Unknown(VerdictReason.NotAttached) };
        }

        return new PhaseDiagnoses(results, log.Plan.Scenario, _groupStarts).Judge(recording, blame.Allowed);
    }

    public void Dispose()
    {
        StopFindingRoutes();
        _recorder?.Dispose();
        _service.Dispose();
    }

    private static bool IsStarved(Recording recording) =>
        StarvationAnalyzer.Analyze(recording, TimeRange.All, allowed: []).Verdict == Verdict.Starved;

    private void StopFindingRoutes()
    {
        _routeFinder?.Dispose();
        _routeFinder = null;
    }

    private LiveRecorder Attach(Uri? url, CancellationToken cancellation)
    {
        var process = _service.Attach(url, cancellation);
        var recorder = LiveRecorder.Start(process, _service.MinThreads, log.Time, cancellation);
        log.Tell($"Attached to process {process.ProcessId}.");
        return recorder;
    }
}
