using AsyncBench.Core.Results;
using OxyPlot;

namespace AsyncBench.Reports;

/// <summary>
/// One phase as the charts draw it. Colour and dashes both tell it from the others, for readers who see few colours.
/// </summary>
internal sealed record Series(string Name, PhaseResult Phase, OxyColor Color, double[]? Dashes, double Thickness)
{
    /// <summary>More lines than this on one axis cannot be told apart.</summary>
    public const int MostPhases = 12;

    private const int MostPoints = 300;

    /// <summary>
    /// Okabe and Ito's palette for colour-blind readers, without its black and yellow, which vanish on dark or light.
    /// </summary>
    private static readonly OxyColor[] Palette = Array.ConvertAll(
        ["#D55E00", "#2388C8", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"],
        OxyColor.Parse
    );

    private static readonly double[]?[] DashPatterns = [null, [9, 3], [3, 3], [12, 3, 3, 3], [6, 6]];

    /// <summary>
    /// The samples in slices of at least a second and one delay, so that no reply's wait shows as a dip.
    /// </summary>
    public IReadOnlyList<List<Sample>> Slices { get; } = Slice(Phase);

    public static List<Series> Of(RunResults results, RunResults? baseline)
    {
        var phases = Typical(results);
        var earlier = baseline is null ? [] : Typical(baseline);
        return
        [
            .. phases.Select(
                (phase, index) =>
                    new Series(
                        phase.Name,
                        phase,
                        Palette[index % Palette.Length],
                        baseline is null ? DashPatterns[index % DashPatterns.Length] : null,
                        2.5
                    )
            ),
            .. earlier.Select(
                (phase, index) =>
                    new Series(
                        $"{phase.Name} (baseline)",
                        phase,
                        Palette[
                            (
                                phases.FindIndex(later => later.Name == phase.Name) is >= 0 and var same
                                    ? same
                                    : phases.Count + index
                            ) % Palette.Length
                        ],
                        [4, 4],
                        1.5
                    )
            ),
        ];
    }

    public static double? Throughput(List<Sample> slice) =>
        slice[0].RequestsPerSecond is null
            ? null
            : slice.Sum(sample => sample.Succeeded) / slice.Sum(sample => sample.LengthSeconds);

    private static List<PhaseResult> Typical(RunResults results) =>
        [.. results.ByPhase().Where(phase => phase.Runs.Count > 0).Select(phase => phase.Typical).Take(MostPhases)];

    private static List<List<Sample>> Slice(PhaseResult phase)
    {
        var length = Math.Max(
            Math.Max(1, Math.Round((phase.Server?.DelayMs ?? 0) / 1000)),
            Math.Ceiling(phase.Seconds / MostPoints)
        );
        var slices = phase
            .Samples.GroupBy(sample => (long)((sample.Seconds - (sample.LengthSeconds / 2)) / length))
            .Select(slice => slice.ToList())
            .ToList();

        // The last moments of a phase are too short to stand alone.
        if (slices is [.., var before, var last] && last.Sum(sample => sample.LengthSeconds) < length / 2)
        {
            before.AddRange(last);
            slices.Remove(last);
        }

        return slices;
    }
}
