using AsyncBench.Core.Load;
using AsyncBench.Core.Results;

namespace AsyncBench.Core.Output;

/// <summary>What a run showed, as sections for any renderer. It is a function of the results alone.</summary>
public static class Summary
{
    public static List<Section> Of(RunResults results)
    {
        var phases = results.ByPhase().FindAll(phase => phase.Runs.Any(run => run.Workers > 0));
        return
        [
            .. Section.Of(
                results.Repeats > 1 ? $"Results: medians of {results.Repeats} repeats" : "Results",
                [Overview(phases), .. Notes(phases)]
            ),
            .. Section.Of("Latency", Latencies(phases)),
            .. Section.Of("Where the mean latency went", TimeSplits(phases)),
            .. Section.Of("Requests at a fixed rate", Rates(phases)),
            .. Section.Of("Failures", new Bullets([.. phases.SelectMany(FailuresOf)])),
            .. Comparisons.Ranking(phases),
            .. Comparisons.Repeats(phases, results.Repeats),
            .. PublishedComparison.Of(results.Scenario, phases),
            .. Section.Of("Doubts", new Bullets([.. DoubtsOf(results)])),
            .. Section.Finding("What it shows", Findings.Of(results).Select(sentence => new Paragraph(sentence))),
            .. DiagnosisSummary.Of(results.Diagnosis),
            .. SizingSummary.Of(results.Sizing),
            .. Section.Finding("Gates", new Bullets([.. results.Gates.Select(Findings.Describe)])),
        ];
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
            ("failed", phase => Text.Count(phase.Runs.Sum(run => run.Failed + run.Unfinished)))
        );

    private static Table Latencies(List<PhaseRuns> phases) =>
        Table.Of(
            phases,
            ("phase", phase => phase.Name),
            Column(Figure.Mean),
            Column(Figure.P50),
            Column(Figure.P90),
            Column(Figure.P99),
            Column(Figure.Max)
        );

    private static (string, Func<PhaseRuns, string>) Column(Figure figure) =>
        (figure.Title, phase => phase.Show(figure));

    private static string Reached(PhaseRuns phase) =>
        phase.Runs.Count(run => run.SecondsToIdeal is not null) switch
        {
            var all when all == phase.Runs.Count => phase.Show(Figure.TimeToIdeal),
            > 0 and var some => $"{some} of {phase.Runs.Count}",
            _ => Findings.CouldReachIdeal(phase.Typical) ? "never" : Text.Unknown,
        };

    private static IEnumerable<Block> Notes(List<PhaseRuns> phases)
    {
        var servers = phases
            .Select(phase => phase.Typical.Server)
            .OfType<ServerFacts>()
            .Where(server => server.DelayMs is not null)
            .ToList();
        var delays = servers
            .GroupBy(server => (server.DelayMs, IsDatabase: server.Database is not null))
            .Select(group =>
                $"a {(group.Key.IsDatabase ? "database " : "")}delay of {Text.Ms(group.Key.DelayMs)}"
                + (
                    group.Max(server => server.AchievedDelayMs) is { } achieved
                        ? $" ({Text.Ms(achieved)} achieved at worst)"
                        : ""
                )
            );
        if (servers.Count > 0)
        {
            yield return new Paragraph(
                $"The ideal rests on {Text.List(delays)}. \"Reached\" is when throughput first came to "
                    + $"{Text.Percent(Ramp.Reached)} of it."
            );
        }

        foreach (var phase in phases.Where(phase => phase.Typical.RelapsesAtSeconds.Count > 0))
        {
            var times = phase.Typical.RelapsesAtSeconds;
            yield return new Paragraph(
                $"{phase.Name} relapsed {Text.Count(times.Count, "time")} to under half of the ideal, "
                    + $"first at {Text.Seconds(times[0])}."
            );
        }

        if (phases.Sum(phase => phase.Runs.Sum(run => run.OutOfTime)) is > 0 and var outOfTime)
        {
            yield return new Paragraph(
                $"{Text.Count(outOfTime, "request")} timed out or were unfinished. "
                    + "They enter the latencies with their age, as a lower bound; > marks where that shows."
            );
        }
    }

    private static Table TimeSplits(List<PhaseRuns> phases) =>
        Table.Of(
            phases.Select(phase => phase.Typical).Where(run => run.TimeSplitMs is not null),
            ("phase", run => run.Name),
            ("before handler", run => Text.Ms(run.TimeSplitMs?.BeforeHandler)),
            ("connection", run => Text.Ms(run.TimeSplitMs?.ConnectionWait)),
            ("delay", run => Text.Ms(run.TimeSplitMs?.Delay)),
            ("rest of handler", run => Text.Ms(run.TimeSplitMs?.RestOfHandler))
        );

    private static Table Rates(List<PhaseRuns> phases) =>
        Table.Of(
            phases.Where(phase => phase.Phase.Rate is not null).Select(phase => phase.Typical),
            ("phase", run => run.Name),
            ("due", run => Text.Count(run.Due)),
            ("sent", run => Text.Count(run.Sent)),
            ("completed", run => Text.Count(run.Completed)),
            ("connections", run => Text.Count(run.Workers)),
            ("p99 late", run => Text.Ms(run.LatenessMs?.P99))
        );

    private static IEnumerable<string> FailuresOf(PhaseRuns phase)
    {
        var due = phase.Runs.Sum(run => run.Due);
        var causes = Sum(phase.Runs.SelectMany(run => run.Failures.Append(new(Failures.Unfinished, run.Unfinished))));
        var serverCauses = Sum(phase.Runs.SelectMany(run => run.Server?.Failures ?? new Dictionary<string, long>()));
        foreach (var (cause, count) in causes)
        {
            var detail =
                cause == "HTTP 503" && serverCauses.Count > 0
                    ? "The server's reasons: "
                        + $"{Text.List(serverCauses.Select(reason => $"{reason.Key} ({Text.Count(reason.Value)})"))}."
                    : Failures.Advice(cause);
            var share = $"{Text.Count(count)} of {Text.Count(due)} ({Text.Percent((double)count / due)})";
            yield return $"{phase.Name}: {cause}, {share}. {detail}".TrimEnd();
        }

        if (phase.Runs.Sum(run => run.Resent) is > 0 and var resent)
        {
            yield return $"{phase.Name}: {Text.Count(resent, "request")} met a connection that the server had "
                + "just closed, and went again on a new one. "
                + "They do not count as failed.";
        }

        static List<KeyValuePair<string, long>> Sum(IEnumerable<KeyValuePair<string, long>> counts) =>
            [
                .. counts
                    .AggregateBy(count => count.Key, 0L, (sum, count) => sum + count.Value)
                    .Where(sum => sum.Value > 0)
                    .OrderByDescending(sum => sum.Value),
            ];
    }

    private static IEnumerable<string> DoubtsOf(RunResults results) =>
        results.Phases.SelectMany(phase =>
            phase.Doubts.Select(doubt =>
                $"{phase.Name}{(results.Repeats > 1 ? $", repeat {phase.Repeat}" : "")}: {doubt}"
            )
        );
}
