using AsyncBench.Core.Analysis;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Cli.Wording;

/// <summary>What a run showed, as sections for any renderer. It is a function of the results alone.</summary>
public static class Summary
{
    public static List<Section> Of(RunResults results)
    {
        var phases = PhaseRuns.Measured(results).FindAll(phase => phase.Phase.Kind == PhaseKind.Load);
        var title = results.Repeats > 1 ? $"Results: medians of {results.Repeats} repeats" : "Results";
        var overview = results.Diagnosis is null ? Overview(phases) : DiagnosedOverview(phases);
        return
        [
            .. IncidentText.Of(results),
            .. Diagnosis(results),
            .. Section.Of(title, [overview, .. Notes(phases).Select(note => new Paragraph(note))]),
            .. Section.Of("Latency", Latencies(phases)),
            .. Section.Of("Where the mean latency went", TimeSplits(phases)),
            .. Section.Of("Requests at a fixed rate", Rates(phases)),
            .. Section.Of("Failures", new Bullets([.. phases.SelectMany(FailureSummary.Of)])),
            .. Comparisons.Ranking(phases),
            .. Comparisons.Repeats(phases, results.Repeats),
            .. PublishedComparison.Of(results.Scenario, phases),
            .. Section.Of("Doubts", new Bullets([.. Doubts(results)])),
            .. Section.Finding("What it shows", Findings.Of(results).Select(sentence => new Paragraph(sentence))),
            .. SizingSummary.Of(results.Sizing),
            .. Section.Finding("Gates", new Bullets([.. results.Gates.Select(GateText.Describe)])),
        ];
    }

    private static IEnumerable<Section> Diagnosis(RunResults results)
    {
        if (results.Diagnosis is not { } diagnosis)
        {
            return [];
        }

        return results.Launcher == Launcher.Scan ? ScanSummary.Of(diagnosis) : DiagnosisSummary.Of(diagnosis);
    }

    private static Table Overview(List<PhaseRuns> phases) =>
        Table.Of(
            phases,
            ("phase", phase => phase.Name),
            Column(Figure.Throughput),
            ("ideal", phase => Text.Number(phase.Typical.IdealRequestsPerSecond)),
            ("reached", Reached),
            Column(Figure.Threads),
            Column(Figure.P50),
            Column(Figure.P99),
            ("failed", phase => Text.Count(phase.Runs.Sum(run => run.Errors))));

    /// <summary>A user's service has no known ideal, but each phase has a verdict.</summary>
    private static Table DiagnosedOverview(List<PhaseRuns> phases) =>
        Table.Of(
            phases,
            ("phase", phase => phase.Name),
            ("verdict", phase => phase.Runs.Max(run => run.Verdict).Name()),
            Column(Figure.Throughput),
            Column(Figure.Threads),
            Column(Figure.P50),
            Column(Figure.P99),
            ("failed", phase => Text.Count(phase.Runs.Sum(run => run.Errors))));

    private static (string, Func<PhaseRuns, string>) Column(Figure figure) =>
        (FigureText.Title(figure), phase => FigureText.Of(figure, phase));

    private static string Reached(PhaseRuns phase)
    {
        var reached = phase.Runs.Count(run => run.SecondsToIdeal is not null);
        if (reached == phase.Runs.Count)
        {
            return FigureText.Of(Figure.TimeToIdeal, phase);
        }

        if (reached > 0)
        {
            return $"{reached} of {phase.Runs.Count}";
        }

        var run = phase.Typical;
        var wasLongEnough = run.Seconds >= Ramp.WindowSeconds(run.Server?.DelayMs);
        return run.IdealRequestsPerSecond is not null && wasLongEnough ? "never" : Text.Unknown;
    }

    private static IEnumerable<string> Notes(List<PhaseRuns> phases)
    {
        var typicalRuns = phases.ConvertAll(phase => phase.Typical);
        var delays = typicalRuns
            .Select(run => run.Server)
            .OfType<ServerFacts>()
            .Where(server => server.DelayMs is not null)
            .GroupBy(ServerText.Delay)
            .Select(WithAchieved)
            .ToList();
        if (delays.Count > 0)
        {
            yield return $"The ideal rests on {Text.List(delays)}. \"Reached\" is when throughput first came to "
                + $"{Text.Percent(Ramp.ReachedShare)} of it.";
        }

        foreach (var run in typicalRuns)
        {
            if (run.SteadyIdealRequestsPerSecond != run.IdealRequestsPerSecond)
            {
                yield return $"The ideal of {run.Name} is what its schedule allows over the whole phase. "
                    + $"\"Reached\" goes by the steady {Text.Number(run.SteadyIdealRequestsPerSecond)} req/s.";
            }

            if (run.RelapsesAtSeconds is [var first, ..])
            {
                yield return $"{run.Name} relapsed {Text.Count(run.RelapsesAtSeconds.Count, "time")} to under half of "
                    + $"the ideal, first at {Text.Seconds(first)}.";
            }
        }

        var outOfTime = phases.SelectMany(phase => phase.Runs).Sum(run => run.OutOfTime);
        if (outOfTime > 0)
        {
            yield return $"{Text.Count(outOfTime, "request")} timed out or were unfinished. "
                + "They enter the latencies with their age, as a lower bound; > marks where that shows.";
        }
    }

    private static string WithAchieved(IGrouping<string, ServerFacts> delay)
    {
        var worst = delay.Max(server => server.AchievedDelayMs);
        return worst is null ? delay.Key : $"{delay.Key} ({Text.Ms(worst)} achieved at worst)";
    }

    private static Table Latencies(List<PhaseRuns> phases)
    {
        List<string[]> rows = [];
        foreach (var phase in phases)
        {
            var latency = Figure.Latencies.Select(figure => FigureText.Of(figure, phase)).ToList();
            var withFailures = Figure.Latencies.Select(figure => FigureText.WithFailures(figure, phase)).ToList();
            rows.Add([phase.Name, .. latency]);
            if (!withFailures.SequenceEqual(latency))
            {
                rows.Add(["with failed requests", .. withFailures]);
            }
        }

        return new Table(["phase", .. Figure.Latencies.Select(FigureText.Title)], rows);
    }

    private static Table TimeSplits(List<PhaseRuns> phases) =>
        Table.Of(
            phases.Select(phase => phase.Typical).Where(run => run.TimeSplitMs is not null),
            ("phase", run => run.Name),
            ("before handler", run => Text.Ms(run.TimeSplitMs?.BeforeHandler)),
            ("connection", run => Text.Ms(run.TimeSplitMs?.ConnectionWait)),
            ("delay", run => Text.Ms(run.TimeSplitMs?.Delay)),
            ("rest of handler", run => Text.Ms(run.TimeSplitMs?.RestOfHandler)));

    private static Table Rates(List<PhaseRuns> phases) =>
        Table.Of(
            phases.Where(phase => phase.Phase.Rate is not null).Select(phase => phase.Typical),
            ("phase", run => run.Name),
            ("due", run => Text.Count(run.Due)),
            ("sent", run => Text.Count(run.Sent)),
            ("completed", run => Text.Count(run.Completed)),
            ("connections", run => Text.Count(run.Workers)),
            ("p99 late", run => Text.Ms(run.LatenessMs?.P99)));

    private static IEnumerable<string> Doubts(RunResults results)
    {
        foreach (var phase in results.Phases)
        {
            var name = results.Repeats > 1 ? $"{phase.Name}, repeat {phase.Repeat}" : phase.Name;
            foreach (var doubt in phase.Doubts)
            {
                yield return $"{name}: {doubt}";
            }
        }
    }
}
