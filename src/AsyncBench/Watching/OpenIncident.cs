using AsyncBench.Core.Analysis;
using AsyncBench.Core.Results;
using AsyncBench.Diagnosing;
using AsyncBench.Diagnostics.Recordings;

namespace AsyncBench.Watching;

/// <summary>An incident that goes on: its samples and its worst diagnosis so far, saved with each update.</summary>
internal sealed class OpenIncident
{
    /// <summary>An hour's.</summary>
    private const int MaxSamples = 3600;

    private readonly IncidentStore _store;
    private readonly List<Sample> _samples;

    /// <summary>The moments on the <c>Clock</c> at which the samples begin, and the incident.</summary>
    private readonly TimeSpan _origin;
    private readonly TimeSpan _start;
    private RunResults _results;
    private readonly bool _isResumed;

    /// <param name="results">A new incident's, or those that an earlier watch left open.</param>
    /// <param name="momentOf">Turns a time of day into a moment on the <c>Clock</c>.</param>
    public OpenIncident(IncidentStore store, RunResults results, Func<DateTimeOffset, TimeSpan> momentOf)
    {
        _store = store;
        _results = results;
        _samples = [.. results.Phases.SelectMany(phase => phase.Samples)];
        _origin = momentOf(results.StartedAt);
        _start = momentOf(results.Incident!.StartedAt);
        _isResumed = results.Diagnosis is not null;
    }

    public void Add(PoolReading reading)
    {
        var seconds = Math.Round((reading.At - _origin).TotalSeconds, 3);
        var length = seconds - (_samples.LastOrDefault()?.Seconds ?? 0);
        var sample = new Sample
        {
            Seconds = seconds,
            LengthSeconds = Math.Round(length, 3),
            Threads = reading.Threads,
            QueueLength = reading.QueueLength,
            CpuCores = reading.CpuCores is { } cores ? Math.Round(cores, 2) : null,
            MemoryMb = reading.MemoryBytes / 1_000_000,
            LockContentions = reading.LockContentions,
            GcPauseMs = reading.GcPauseShare is { } share ? Math.Round(1000 * share, 2) : null,
        };
        if (length > 0)
        {
            LongSamples.Add(_samples, sample, MaxSamples);
        }
    }

    /// <param name="isOfWholeIncident">
    /// Otherwise it is of the last minute, and counts only if that was the worst.
    /// </param>
    /// <param name="until">The last moment of trouble.</param>
    public void Update(Diagnosis diagnosis, bool isOfWholeIncident, TimeSpan until)
    {
        diagnosis = diagnosis with
        {
            AtSeconds = diagnosis.AtSeconds is { } at ? Math.Round(at - _origin.TotalSeconds, 1) : null,
            RecommendedMinThreads = Stopgap.MinThreads(diagnosis, phases: []),

            // The requests that were counted include those after the incident, which would dilute the mean.
            Blockers = [.. diagnosis.Blockers.Select(blocker => blocker with { BlockedMsPerRequest = null })],
        };

        // A later look at the same time knows more, unless the trouble has since become too small a part of it.
        var earlier = _results.Diagnosis;
        var isNoBetter = diagnosis.Verdict >= earlier?.Verdict && diagnosis.Deadlocks.Count >= earlier.Deadlocks.Count;
        var worst = isOfWholeIncident && isNoBetter && !_isResumed ? diagnosis : Diagnosis.Worse(earlier, diagnosis);
        _results = _results with
        {
            Diagnosis = worst,
            Phases = [ToPhase(worst.Verdict)],
            Incident = _results.Incident! with { Seconds = Math.Round(Math.Max(1, (until - _start).TotalSeconds), 1) },
        };
        _store.Save(_results);
    }

    public void End(IncidentEnd end) => _store.End(_results, end);

    private PhaseResult ToPhase(Verdict verdict) =>
        new()
        {
            Name = _results.Scenario.Phases[0].Name!,
            Endpoint = _results.Scenario.Phases[0].Target,
            Verdict = verdict,
            Workers = 0,
            Complete = true,
            StartedAt = _results.StartedAt,
            Seconds = _samples.LastOrDefault()?.Seconds ?? 0,
            Sent = 0,
            Completed = 0,
            Succeeded = 0,
            Failed = 0,
            Unfinished = 0,
            PeakThreads = _samples.Max(sample => sample.Threads),
            LatencyMs = new Latency(null, null, null, null, null, null),
            AllRequests = new Traffic(0, null, null, null, null, 0, 0),
            Histogram = new LatencyHistogram([], []),
            Samples = [.. _samples],
        };
}
