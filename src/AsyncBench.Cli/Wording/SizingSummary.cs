using AsyncBench.Common;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Cli.Wording;

/// <summary>A sizing in words, with the lines to paste.</summary>
public static class SizingSummary
{
    /// <summary>The size of Npgsql's and SqlClient's pools unless the connection string says otherwise.</summary>
    private const int DefaultDbPoolSize = 100;

    /// <summary>From here on, threads' stacks and the switching between them cost more than a rewrite does.</summary>
    private const int TooManyThreads = 1000;

    public static IEnumerable<Section> Of(Sizing? sizing)
    {
        if (sizing is null)
        {
            return [];
        }

        var advice = Advice(sizing).Select(sentence => new Paragraph(sentence));
        return [.. Section.Finding("Sizing", [Figures(sizing), .. advice]), .. Measured(sizing), .. Settings(sizing)];
    }

    private static Bullets Figures(Sizing sizing) =>
        new(
        [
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
            var why = sizing.RecommendedMinThreads > ServerDefaults.MaxThreads
                ? $"The runtime allows at most {Text.Count(ServerDefaults.MaxThreads)}, "
                    + "so there is no setting to paste."
                : "Each thread holds a stack, and the CPU goes into switching between them. "
                    + "Until the rewrite, spread the load over more instances.";
            yield return $"At {Text.Count(sizing.RecommendedMinThreads)} threads only async code makes sense. {why}";
        }

        yield return sizing.RecommendedDbPoolSize > DefaultDbPoolSize
            ? $"The default pool of {DefaultDbPoolSize} database connections is too small. Raise it, "
                + "and check that the database accepts that many from every instance."
            : $"The default pool of {DefaultDbPoolSize} database connections is enough.";

        if (sizing.RuleOfThumbSeconds > 0)
        {
            var measure = sizing.Measured is null ? " --measure gives the real time." : "";
            yield return "A rule of thumb, two new threads a second, says that the pool would catch up by itself in "
                + $"{Text.Seconds(sizing.RuleOfThumbSeconds)}. Do not count on it: the runtime can take many times "
                + $"longer, and then starve again.{measure}";
        }
    }

    private static IEnumerable<Section> Measured(Sizing sizing)
    {
        if (sizing.Measured is not { } measured)
        {
            return [];
        }

        SizingRun?[] runs = [measured.AsItIs, .. measured.Rejected, measured.Recommended, measured.Async];
        var table = Table.Of(
            runs.OfType<SizingRun>(),
            ("server", run => run.Phase),
            ("catch-up", CatchUp),
            ("worst wait", run => Worst(run, run.WorstWaitMs)),
            ("worst latency", run => Worst(run, run.WorstLatencyMs)),
            ("relapses", run => Text.Count(run.Relapses)),
            ("errors", run => Text.Count(run.Errors)));

        var minimum = $"The minimum of {Text.Count(sizing.RecommendedMinThreads)}";
        var allowed = Text.Ms(measured.AllowedWaitMs);
        var outcome = measured.Passed switch
        {
            true => $"{minimum} passed: no request waited over {allowed} beyond its own time.",
            false => $"{minimum} failed too: requests waited over {allowed}. Only async code kept up.",
            null => "The recommendation could not be tested: the run ended early, "
                + "or this machine was too slow for the async server as well.",
        };
        return Section.Finding("Measured on cold servers, with random arrivals", table, new Paragraph(outcome));
    }

    private static string Worst(SizingRun run, double? ms) =>
        FigureText.Format(Figure.Max, ms, isLowerBound: run.Errors > 0);

    private static string CatchUp(SizingRun run) =>
        run.CatchUpSeconds switch
        {
            null => "never",
            0 => "at once",
            _ => Text.Seconds(run.CatchUpSeconds),
        };

    private static IEnumerable<Section> Settings(Sizing sizing)
    {
        var threads = sizing.RecommendedMinThreads;
        if (threads > ServerDefaults.MaxThreads)
        {
            return [];
        }

        var connections = Math.Max(DefaultDbPoolSize, sizing.RecommendedDbPoolSize);
        return Section.Finding(
            "What to set",
            new Paragraph("One of these three. In the project file, inside a PropertyGroup:"),
            new Code([$"<ThreadPoolMinThreads>{threads}</ThreadPoolMinThreads>"]),
            new Paragraph("In runtimeconfig.template.json beside the project file, inside configProperties:"),
            new Code([$"\"System.Threading.ThreadPool.MinThreads\": {threads}"]),
            new Paragraph("In the environment, where the value is hexadecimal:"),
            new Code([$"DOTNET_ThreadPool_ForceMinWorkerThreads={threads:X}"]),
            new Paragraph(
                "Each disables ThreadPool.SetMinThreads in code. None has any effect on the optional Windows thread "
                    + "pool (UseWindowsThreadPool), which has no minimum."),
            new Paragraph("And in the connection string, for SqlClient:"),
            new Code([$"Max Pool Size={connections}"]),
            new Paragraph("Or for Npgsql:"),
            new Code([$"Maximum Pool Size={connections}"]));
    }
}
