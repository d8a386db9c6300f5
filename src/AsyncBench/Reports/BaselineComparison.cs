using AsyncBench.Core.Output;
using AsyncBench.Core.Results;

namespace AsyncBench.Reports;

/// <summary>The change from an earlier run, phase by phase.</summary>
internal static class BaselineComparison
{
    private static readonly Figure[] Compared =
    [
        Figure.Throughput,
        Figure.P50,
        Figure.P99,
        Figure.Threads,
        Figure.Errors,
    ];

    public static IEnumerable<Section> Of(RunResults results, RunResults baseline)
    {
        var (after, before) = (Measured(results), Measured(baseline));
        var pairs = before
            .Join(after, phase => phase.Name, phase => phase.Name, (old, now) => (Old: old, Now: now))
            .ToList();

        // A fix often moves to another endpoint, and so to another name.
        pairs = pairs.Count == 0 && before.Count == after.Count ? [.. before.Zip(after)] : pairs;
        var rows = pairs.SelectMany(pair => Compared.Select(figure => (pair.Old, pair.Now, Figure: figure))).ToList();
        var hasRepeats =
            pairs.Count > 0
            && pairs.TrueForAll(pair => Math.Min(pair.Old.Runs.Count, pair.Now.Runs.Count) >= Spread.FewestToCompare);
        string?[] notes =
        [
            hasRepeats
                ? "A change in brackets is within the noise: the ranges of the repeats overlap."
                : "Any of these changes may be noise. To tell, "
                    + $"load both sides with --repeat {Spread.FewestToCompare} or more.",
            baseline.Complete ? null : "The baseline is incomplete.",
            results.Diagnosis is { } now && baseline.Diagnosis is { } old
                ? $"The verdict was {old.Verdict.Name()}, and is now {now.Verdict.Name()}."
                : null,
            Differs("The machine", Setup.Describe(baseline.Environment), Setup.Describe(results.Environment)),
            .. pairs.Select(pair =>
                Differs($"The set-up of {pair.Now.Name}", Setup.Describe(pair.Old), Setup.Describe(pair.Now))
            ),
            .. before.Except(pairs.Select(pair => pair.Old)).Select(phase => $"{phase.Name} is only in the baseline."),
            .. after.Except(pairs.Select(pair => pair.Now)).Select(phase => $"{phase.Name} is not in the baseline."),
        ];
        return Section.Finding(
            "Change from the baseline",
            Table.Of(
                rows,
                ("phase", row => row.Figure == Compared[0] ? row.Now.Name : ""),
                ("figure", row => row.Figure.Title),
                ("baseline", row => row.Old.Show(row.Figure)),
                ("now", row => row.Now.Show(row.Figure)),
                ("change", row => Change(row.Old.Spread(row.Figure), row.Now.Spread(row.Figure)))
            ),
            new Bullets([.. notes.OfType<string>()])
        );
    }

    private static List<PhaseRuns> Measured(RunResults results) =>
        results.ByPhase().FindAll(phase => phase.Runs.Count > 0);

    private static string? Differs(string what, string before, string after) =>
        before == after ? null : $"{what} differs. Baseline: {before}. Now: {after}.";

    private static string Change(Spread? before, Spread? after)
    {
        if (before is null || after is null)
        {
            return Text.Unknown;
        }

        var change =
            before.Median == after.Median ? "none"
            : before.Median == 0 ? "up from 0"
            : (after.Median > before.Median ? "+" : "") + Text.Percent((after.Median / before.Median) - 1);
        return after.DiffersFrom(before) == false ? $"({change})" : change;
    }
}
