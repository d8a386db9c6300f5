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
    /// <summary>
    /// A watch of weeks is judged in parts, and keeps the worst part's diagnosis in place of its data.
    /// </summary>
    private static readonly TimeSpan MaxPart = TimeSpan.FromHours(1);

    private readonly Lock _gate = new();
    private readonly SelectedService _service = new(selector, log.Tell, log.Time);

    /// <summary>When each group of phases began, in the recording's time.</summary>
    private readonly List<TimeSpan> _groupStarts = [];
    private LiveRecorder? _recorder;
    private RouteFinder? _routeFinder;
    private Diagnosis? _ofEarlierParts;
    private TimeSpan _partStart;
    private bool _isWatching;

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

        _isWatching = phase.Kind == PhaseKind.Watch && log.Plan.Repeats == 1;

        // The requests that a skipped drain leaves in the service would run into the next phase.
        var isLast = _groupStarts.Count == log.Plan.Scenario.Groups().Count * log.Plan.Repeats;
        return target with
        {
            Probe = recorder.Probe,
            Fault = () => recorder.Fault,
            SkipsDrain = () => isLast && !needsWholeDrain && IsStarved(recorder.ToRecording(blame.Own, since: start)),
        };
    }

    /// <summary>For any thread. Under load it adds nothing, since the analysis would take the client's CPU.</summary>
    public RunResults JudgeSoFar(RunResults results)
    {
        lock (_gate)
        {
            if (!_isWatching || _recorder is null)
            {
                return results;
            }

            var now = _recorder.Now;
            var judged = Judge(results, _recorder.ToRecording(blame.Own));
            if (now - _partStart > MaxPart)
            {
                _ofEarlierParts = judged.Diagnosis;
                _partStart = now;
                _recorder.ForgetBefore(now - TimeSpan.FromMinutes(1));
            }

            return judged;
        }
    }

    /// <summary>The results with the diagnosis, and with each phase's own verdict.</summary>
    public RunResults Finish(RunResults results)
    {
        StopJudgingSoFar();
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

        return Judge(results, recording);
    }

    public void Dispose()
    {
        StopJudgingSoFar();
        _recorder?.Dispose();
        _service.Dispose();
    }

    private static bool IsStarved(Recording recording) =>
        StarvationAnalyzer.Analyze(recording, TimeRange.All, allowed: []).Verdict == Verdict.Starved;

    private RunResults Judge(RunResults results, Recording recording)
    {
        var judged = new PhaseDiagnoses(results, log.Plan.Scenario, _groupStarts).Judge(recording, blame.Allowed);
        if (_ofEarlierParts is null || judged.Diagnosis is null)
        {
            return judged;
        }

        var worst = Diagnosis.Worse(_ofEarlierParts, judged.Diagnosis);
        var phases = judged.Phases.Select(phase => phase with { Verdict = worst.Verdict });
        return judged with { Diagnosis = worst, Phases = [.. phases] };
    }

    private void StopJudgingSoFar()
    {
        lock (_gate)
        {
            _isWatching = false;
        }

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
