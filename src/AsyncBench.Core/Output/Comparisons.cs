using AsyncBench.Core.Results;

namespace AsyncBench.Core.Output;

/// <summary>The sections that set a run's phases against each other.</summary>
public static class Comparisons
{
    private const int FewestToRank = 4;

    private static readonly Figure[] Compared = [Figure.Throughput, Figure.P50, Figure.P99];

    /// <summary>Phases rank only under one and the same load.</summary>
    public static IEnumerable<Section> Ranking(List<PhaseRuns> phases)
    {
        if (
            phases.Count < FewestToRank
            || !phases.TrueForAll(phase =>
                phase.Phase.HasShapeOf(phases[0].Phase) && phase.Phase.Duration == phases[0].Phase.Duration
            )
        )
        {
            return [];
        }

        return Section.Of(
            "Ranking by throughput",
            Table.Of(
                ByThroughput(phases).Index(),
                ("phase", row => $"{row.Index + 1}. {row.Item.Name}"),
                ("req/s", row => row.Item.Show(Figure.Throughput)),
                ("of ideal", row =>
                    Text.Percent(row.Item.Spread(Figure.Throughput)?.Median / row.Item.Typical.IdealRequestsPerSecond)
                ),
                ("threads", row => row.Item.Show(Figure.Threads))
            )
        );
    }

    public static IEnumerable<Section> Repeats(List<PhaseRuns> phases, int repeats)
    {
        if (repeats == 1 || phases.Count == 0)
        {
            return [];
        }

        var ranked = ByThroughput(phases);
        return Section.Of(
            "Range over the repeats",
            new Table(
                ["phase", .. Compared.Select(figure => figure.Title)],
                [.. phases.Select(phase => (string[])[phase.Name, .. Compared.Select(figure => Range(phase, figure))])]
            ),
            new Bullets([.. ranked.Zip(ranked.Skip(1), Difference)])
        );
    }

    private static List<PhaseRuns> ByThroughput(List<PhaseRuns> phases) =>
        [.. phases.OrderByDescending(phase => phase.Spread(Figure.Throughput)?.Median)];

    private static string Range(PhaseRuns phase, Figure figure) =>
        phase.Spread(figure) is { } spread
            ? $"{figure.Format(spread.Min)} to {figure.Format(spread.Max)}"
            : Text.Unknown;

    private static string Difference(PhaseRuns first, PhaseRuns second)
    {
        var spreads = Array.ConvertAll(Compared, figure =>
            (Figure: figure, First: first.Spread(figure), Second: second.Spread(figure))
        );
        var differences = spreads
            .Where(pair => pair.Second is not null && pair.First?.DiffersFrom(pair.Second) == true)
            .Select(pair => $"{(pair.First!.Median > pair.Second!.Median ? "higher" : "lower")} {pair.Figure.Title}")
            .ToList();
        return Math.Min(first.Runs.Count, second.Runs.Count) < Spread.FewestToCompare
                ? $"{first.Name} and {second.Name}: calling a difference takes {Spread.FewestToCompare} or more "
                    + "repeats."
            : differences.Count == 0
                ? $"{first.Name} and {second.Name}: no difference can be called, since the ranges overlap."
            : $"{first.Name} has {Text.List(differences)} than {second.Name}: the ranges do not overlap.";
    }
}
