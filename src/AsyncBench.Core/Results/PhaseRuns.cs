using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Results;

/// <summary>A phase of the scenario, and its results from each repeat.</summary>
public sealed record PhaseRuns(Phase Phase, IReadOnlyList<PhaseResult> Runs)
{
    public string Name => Phase.Name ?? Phase.Target;

    /// <summary>
    /// The repeat with the median throughput, which stands for the phase where only one can be shown.
    /// </summary>
    public PhaseResult Typical => Runs.OrderBy(run => run.RequestsPerSecond).ElementAt((Runs.Count - 1) / 2);

    public Spread? Spread(Figure figure) => Results.Spread.Of([.. Runs.Select(figure.Read)]);

    public string Show(Figure figure) =>
        (Runs.Any(figure.IsLowerBound) ? ">" : "") + figure.Format(Spread(figure)?.Median);
}

/// <summary>A figure over the repeats of a phase.</summary>
public sealed record Spread(double Median, double Min, double Max, int Count)
{
    /// <summary>
    /// With four runs a side and no real difference, the ranges part by chance 1 time in 35. With three, 1 in 10.
    /// </summary>
    public const int FewestToCompare = 4;

    /// <summary>Null unless every repeat has a value.</summary>
    public static Spread? Of(IReadOnlyList<double?> values)
    {
        var sorted = values.OfType<double>().Order().ToList();
        return sorted.Count == 0 || sorted.Count < values.Count
            ? null
            : new Spread(
                (sorted[(sorted.Count - 1) / 2] + sorted[sorted.Count / 2]) / 2,
                sorted[0],
                sorted[^1],
                sorted.Count
            );
    }

    /// <summary>Whether the two differ by more than noise; null when there are too few repeats to tell.</summary>
    public bool? DiffersFrom(Spread other) =>
        Math.Min(Count, other.Count) < FewestToCompare ? null : Min > other.Max || Max < other.Min;
}
