using AsyncBench.Common.Hosting;
using AsyncBench.Core.Results;

namespace AsyncBench.Core.Output;

/// <summary>A sizing in words, with the lines to paste.</summary>
public static class SizingSummary
{
    /// <summary>The size of Npgsql's and SqlClient's pools unless the connection string says otherwise.</summary>
    private const int DefaultDbPool = 100;

    /// <summary>From here on, threads' stacks and the switching between them cost more than a rewrite saves.</summary>
    private const int TooManyThreads = 1000;

    public static IEnumerable<Section> Of(Sizing? sizing) =>
        sizing is null
            ? []
            :
            [
                .. Section.Finding(
                    "Sizing",
                    [Figures(sizing), .. Advice(sizing).Select(sentence => new Paragraph(sentence))]
                ),
                .. sizing.Measured is { } measured ? Measured(sizing, measured) : [],
                .. sizing.RecommendedMinThreads > Flag.MaxThreads ? [] : Settings(sizing),
            ];

    private static Bullets Figures(Sizing sizing) =>
        new([
            $"Throughput required: {Text.Number(sizing.RequestsPerSecond)} req/s",
            $"Threads needed on average: {Text.Number(sizing.ThreadsNeeded)}, "
                + $"since each request blocks one for {Text.Seconds(sizing.RequestSeconds)}",
            $"Recommended minimum: {Text.Count(sizing.RecommendedMinThreads, "thread")}, "
                + $"with room for random arrivals and for other work on {Text.Count(sizing.Cores, "core")}",
            $"Database pool: {Text.Count(sizing.RecommendedDbPoolSize, "connection")} or more",
        ]);

    private static IEnumerable<string> Advice(Sizing sizing)
    {
        if (sizing.RecommendedMinThreads > TooManyThreads)
        {
            yield return $"At {Text.Count(sizing.RecommendedMinThreads)} threads only async code makes sense. "
                + (
                    sizing.RecommendedMinThreads > Flag.MaxThreads
                        ? $"The runtime allows at most {Text.Count(Flag.MaxThreads)}, so there is no setting to paste."
                        : "Each thread holds a stack, and the CPU goes into switching between them. "
                            + "Until the rewrite, spread the load over more instances."
                );
        }

        yield return sizing.RecommendedDbPoolSize > DefaultDbPool
            ? $"The default pool of {DefaultDbPool} database connections is too small. Raise it, "
                + "and check that the database accepts that many from every instance."
            : $"The default pool of {DefaultDbPool} database connections is enough.";

        if (sizing.RuleOfThumbSeconds > 0)
        {
            yield return "A rule of thumb, two new threads a second, "
                + "says that the pool would catch up by itself in "
                + $"{Text.Seconds(sizing.RuleOfThumbSeconds)}. "
                + "Do not count on it: the runtime can take many times longer, "
                + $"and then starve again.{(sizing.Measured is null ? " --measure gives the real time." : "")}";
        }
    }

    private static IEnumerable<Section> Measured(Sizing sizing, SizingMeasurement measured) =>
        Section.Finding(
            "Measured on cold servers, with random arrivals",
            Table.Of(
                new[] { measured.AsItIs }
                    .Concat(measured.Rejected)
                    .Append(measured.Recommended)
                    .Append(measured.Async)
                    .OfType<SizingRun>(),
                ("server", run => run.Phase),
                ("catch-up", run => run.CatchUpSeconds switch
                    {
                        null => "never",
                        0 => "at once",
                        var seconds => Text.Seconds(seconds),
                    }),
                ("worst wait", run => (run.Errors > 0 ? ">" : "") + Text.Ms(run.WorstWaitMs)),
                ("worst latency", run => (run.Errors > 0 ? ">" : "") + Text.Ms(run.WorstLatencyMs)),
                ("relapses", run => Text.Count(run.Relapses)),
                ("errors", run => Text.Count(run.Errors))
            ),
            new Paragraph(
                measured.Passed switch
                {
                    true => $"The minimum of {Text.Count(sizing.RecommendedMinThreads)} passed: "
                        + $"no request waited over {Text.Ms(measured.AllowedWaitMs)} beyond its own time.",
                    false => $"The minimum of {Text.Count(sizing.RecommendedMinThreads)} failed too: "
                        + $"requests waited over {Text.Ms(measured.AllowedWaitMs)}. Only async code kept up.",
                    null => "The recommendation could not be tested: the run ended early, "
                        + "or this machine was too slow for the async server as well.",
                }
            )
        );

    private static IEnumerable<Section> Settings(Sizing sizing) =>
        Section.Finding(
            "What to set",
            new Paragraph("One of these three. In the project file, inside a PropertyGroup:"),
            new Code([$"<ThreadPoolMinThreads>{sizing.RecommendedMinThreads}</ThreadPoolMinThreads>"]),
            new Paragraph("In runtimeconfig.json, inside configProperties:"),
            new Code([$"\"System.Threading.ThreadPool.MinThreads\": {sizing.RecommendedMinThreads}"]),
            new Paragraph("In the environment, where the value is hexadecimal:"),
            new Code([$"DOTNET_ThreadPool_ForceMinWorkerThreads={sizing.RecommendedMinThreads:X}"]),
            new Paragraph("And in the connection string, for SqlClient:"),
            new Code([$"Max Pool Size={Math.Max(DefaultDbPool, sizing.RecommendedDbPoolSize)}"]),
            new Paragraph("Or for Npgsql:"),
            new Code([$"Maximum Pool Size={Math.Max(DefaultDbPool, sizing.RecommendedDbPoolSize)}"])
        );
}
