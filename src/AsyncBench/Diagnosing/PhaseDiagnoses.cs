using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;
using AsyncBench.Diagnostics.Analysis;
using AsyncBench.Diagnostics.Recordings;

namespace AsyncBench.Diagnosing;

/// <summary>Judges a recording as a whole, and the span of each group of phases on its own.</summary>
/// <param name="groupStarts">When each group began, through all repeats, in the recording's time.</param>
internal sealed class PhaseDiagnoses(RunResults results, Scenario scenario, List<TimeSpan> groupStarts)
{
    private readonly List<List<Phase>> _groups = scenario.Groups();

    /// <summary>The results with the diagnosis, and with each phase's own verdict.</summary>
    /// <param name="allowed">The patterns of <c>--allow</c>.</param>
    public RunResults Judge(Recording observed, IReadOnlyList<string> allowed)
    {
        var recording = observed with { Traffic = [.. observed.Traffic, .. results.Phases.SelectMany(OwnLoadOf)] };
        var whole = StarvationAnalyzer.Analyze(recording, TimeRange.All, allowed);
        List<Diagnosis> byGroup = groupStarts.Count == 1
            ? [whole]
            : [.. groupStarts.Select((_, group) => StarvationAnalyzer.Analyze(recording, SpanOf(group), allowed: []))];
        var minimums = byGroup.Select((diagnosis, group) => Stopgap.MinThreads(diagnosis, LoadsOf(group)));
        return results with
        {
            Diagnosis = RequireSuccess(whole, results.Phases) with
            {
                Blockers = [.. whole.Blockers.Select(WithPhases)],
                RecommendedMinThreads = whole.Deadlocks.Count > 0 ? null : minimums.Max(),
            },
            Phases = [.. results.Phases.Select(WithVerdict)],
        };

        PhaseResult WithVerdict(PhaseResult phase) =>
            phase with { Verdict = RequireSuccess(byGroup[GroupOf(phase)], [phase]).Verdict };

        Blocker WithPhases(Blocker blocker)
        {
            var phases = results.Phases.Where(phase => byGroup[GroupOf(phase)].Blockers.Any(blocker.IsSameAs));
            return blocker with { Phases = [.. phases.Select(phase => phase.Name).Distinct()] };
        }
    }

    /// <summary>A load that never got through to the handlers says nothing about them.</summary>
    private static Diagnosis RequireSuccess(Diagnosis diagnosis, IEnumerable<PhaseResult> phases)
    {
        if (diagnosis.Verdict == Verdict.NotStarved && phases.Any(phase => phase.NoneSucceeded))
        {
            return diagnosis with
            {
                Verdict = Verdict.Unknown,
                Facts = new VerdictFacts(VerdictReason.NoRequestSucceeded),
            };
        }

        return diagnosis;
    }

    /// <summary>None for phases that ran at once: their requests are told apart by the service's events.</summary>
    private IEnumerable<RouteTraffic> OwnLoadOf(PhaseResult result)
    {
        var group = GroupOf(result);
        if (LoadsOf(group) is not [var phase])
        {
            yield break;
        }

        var start = groupStarts[group];
        var range = new TimeRange(start, start + TimeSpan.FromSeconds(result.Seconds));
        var route = $"{phase.Request?.Verb} {phase.Target.Split('?')[0]}";
        yield return new RouteTraffic(range, route, result.Completed)
        {
            Unfinished = result.OutOfTime,
            IsOwnLoad = true,
            Concurrency = phase.Rate is null && phase.Think is null ? result.Workers : null,
        };
    }

    private List<Phase> LoadsOf(int group) =>
        _groups[group % _groups.Count].FindAll(phase => phase.Kind == PhaseKind.Load);

    private int GroupOf(PhaseResult phase) =>
        ((phase.Repeat - 1) * _groups.Count)
        + _groups.FindIndex(phases => phases.Exists(planned => planned.Name == phase.Name));

    /// <summary>A group's span lasts until the next begins. The first includes the attach.</summary>
    private TimeRange SpanOf(int group) =>
        new(
            group == 0 ? TimeSpan.MinValue : groupStarts[group],
            group + 1 < groupStarts.Count ? groupStarts[group + 1] : TimeSpan.MaxValue);
}
