using AsyncBench.Common.Hosting;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Output;

/// <summary>Our figures beside the published ones, for the phases whose set-up matches.</summary>
public static class PublishedComparison
{
    public static IEnumerable<Section> Of(Scenario scenario, List<PhaseRuns> phases)
    {
        if (scenario.Published is not { } publication || phases.Count == 0)
        {
            return [];
        }

        var published = phases.FindAll(phase =>
            phase.Phase.Published is not null && phase.Runs.All(run => run.Complete)
        );
        var matching = published.FindAll(phase => Mismatches(phase).Count == 0);
        if (matching.Count == 0)
        {
            var needed = published.SelectMany(Mismatches).Distinct().ToList();
            return Section.Of(
                "Published figures",
                new Paragraph(
                    "Not shown, since this run's set-up differs from the published "
                        + $"one{(needed.Count > 0 ? $", which had {Text.List(needed)}" : "")}."
                )
            );
        }

        return Section.Of(
            "Beside the published figures",
            new Table(["phase", "figure", "published", "here"], [.. matching.SelectMany(Rows)]),
            new Paragraph($"Published by: {publication.Credit}"),
            new Paragraph($"Their set-up: {publication.Setup}"),
            publication.Note is { } note ? new Paragraph(note) : null
        );
    }

    private static IEnumerable<string[]> Rows(PhaseRuns phase) =>
        from published in phase.Phase.Published!.Figures.Select(
            (pair, index) => (Figure: Figure.Find(pair.Key), Text: pair.Value, IsFirst: index == 0)
        )
        where published.Figure is not null
        select new[]
        {
            published.IsFirst ? phase.Name : "",
            published.Figure!.Title,
            published.Text ?? "",
            phase.Show(published.Figure!),
        };

    /// <summary>
    /// The published settings that the server, by its own account, did not have. Flags that change the load drop the
    /// figures earlier.
    /// </summary>
    private static List<string> Mismatches(PhaseRuns phase)
    {
        var (wanted, actual) = (phase.Phase.Published?.Server ?? new(), phase.Typical.Server ?? new());
        var delay = wanted.Delay ?? ServerFlags.DefaultDelay;
        return
        [
            .. new[]
            {
                wanted.Cores is { } cores && cores != actual.Cores
                    ? $"{Text.Count(cores, "core")} (--cores {cores})"
                    : null,
                actual.DelayMs != delay.TotalMilliseconds
                    ? $"a delay of {Duration.Format(delay)} (--delay {Duration.Format(delay)})"
                    : null,
                (wanted.MinThreads ?? actual.Cores) != actual.MinThreads ? "another minimum of threads" : null,
                actual.Database is not null && wanted.DbPoolSize != actual.DbPoolSize
                    ? "another database pool size"
                    : null,
            }.OfType<string>(),
        ];
    }
}
