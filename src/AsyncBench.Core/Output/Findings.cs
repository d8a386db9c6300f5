using AsyncBench.Core.Load;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Output;

/// <summary>
/// The few sentences that say what the figures show. Each is derived from them, never from an endpoint's name alone.
/// </summary>
public static class Findings
{
    private const int MostPhasesTold = 3;

    /// <summary>The share of the latency from which waiting for a database connection is the story.</summary>
    private const double PoolBound = 0.4;

    public static IEnumerable<string> Of(RunResults results)
    {
        if (!results.Complete)
        {
            yield return results.Interrupted
                ? "The run was interrupted, so these results are incomplete."
                : $"The run ended early, so these results are incomplete. {results.Fault}".TrimEnd();
        }

        // A sizing tells its phases' story itself, by their waits.
        if (results.Sizing is not null)
        {
            yield break;
        }

        var phases = results
            .ByPhase()
            .Where(phase => phase.Runs.Count > 0)
            .Select(phase => phase.Typical)
            .Where(phase => phase.Due > 0)
            .ToList();
        var ordered = phases.OrderBy(phase => !phase.Starved).ThenBy(phase => phase.ShareOfIdeal).ToList();
        var best = ordered.LastOrDefault(phase => !Blocks(phase)) ?? ordered.LastOrDefault();
        foreach (
            var phase in phases.Count <= MostPhasesTold
                ? phases
                : [.. new[] { phases.Find(phase => phase.Starved) ?? ordered[0], ordered[0], best! }.Distinct()]
        )
        {
            yield return Describe(phase);
        }

        if (
            results.Launcher is Launcher.Run or Launcher.WebClient
            && !phases.Exists(phase => phase.Starved)
            && phases.Where(phase => Blocks(phase) && phase.Complete).MaxBy(phase => phase.Workers) is { } blocking
            && WhyNotStarved(blocking, results.Launcher) is { } reason
        )
        {
            yield return $"Nothing starved: {reason}";
        }
    }

    /// <summary>The lines that explain an exit code of 1 or 3.</summary>
    public static IEnumerable<string> Problems(RunResults results) =>
        [
            .. results.Fault is { } fault
                ? [$"error: {fault}"]
                : results
                    .Phases.Where(phase => phase.MeasuredNothing && !results.Interrupted)
                    .Select(phase => $"error: {Describe(phase)}")
                    .Distinct(),
            .. results.Gates.Where(gate => !gate.Passed).Select(Describe),
        ];

    public static string Describe(GateResult gate) =>
        $"{(gate.Passed ? "Passed" : "FAILED")} --fail-if "
        + $"{gate.Gate}{(gate.Phase is null ? "" : $" in {gate.Phase}")}: {gate.Finding}.";

    /// <summary>Whether the phase had an ideal, and lasted long enough to be judged against it.</summary>
    public static bool CouldReachIdeal(PhaseResult phase) =>
        phase.IdealRequestsPerSecond is not null && phase.Seconds >= Ramp.Window(phase.Server?.DelayMs);

    private static bool Blocks(PhaseResult phase) => Endpoint.Find(phase.Endpoint) is { Blocks: true };

    private static bool IsPoolBound(PhaseResult phase) =>
        phase.Server?.DbPoolSize < phase.Workers
        && phase.TimeSplitMs is { } split
        && split.ConnectionWait > PoolBound * split.Total;

    private static string Describe(PhaseResult phase)
    {
        var cause = (phase.Server?.Failures is { Count: > 0 } given ? given : phase.Failures)
            .OrderByDescending(failure => failure.Value)
            .FirstOrDefault()
            .Key;
        if (phase.MeasuredNothing || (phase.Succeeded == 0 && !phase.Starved))
        {
            var reason = $"{cause ?? "none was answered in time"}. {Failures.Advice(cause ?? "")}";
            return $"No request of \"{phase.Name}\" succeeded: {reason}".TrimEnd();
        }

        var failures =
            phase.Failed == 0
                ? ""
                : $" {Text.Percent((double)phase.Failed / phase.Due)} of its requests failed: {cause}.";
        if (IsPoolBound(phase))
        {
            return $"\"{phase.Name}\" was held back by the database "
                + $"pool{(phase.Starved ? " as well as by starved threads" : ", not by threads")}: all "
                + $"{Text.Count(phase.Server?.DbPoolSize)} connections were taken, "
                + $"and a request waited {Text.Ms(phase.TimeSplitMs?.ConnectionWait)} for one.{failures}";
        }

        return (phase.Starved ? DescribeStarved(phase) : DescribeHealthy(phase)) + failures;
    }

    private static string DescribeStarved(PhaseResult phase)
    {
        var rates = Ramp.Throughput(
                [.. phase.Samples.Where(sample => !sample.Draining)],
                Math.Max(2, Ramp.Window(phase.Server?.DelayMs))
            )
            .ToList();
        var grew = phase.PeakThreads > phase.Server?.ThreadsAtStart;
        var course =
            grew && rates is [var first, .., var last] && last.Rate > 1.2 * first.Rate
                ? $"throughput climbed with them, from {Text.Number(first.Rate)} to {Text.Number(last.Rate)} req/s"
                : $"the median request took {Text.Ms(phase.LatencyMs.P50)} for a delay of "
                    + $"{Text.Ms(phase.Server?.DelayMs)}{WhereTheTimeWent(phase.TimeSplitMs)}";
        var ideal = $"{Text.Percent(Ramp.Reached)} of the ideal {Text.Number(phase.IdealRequestsPerSecond)} req/s";
        return $"\"{phase.Name}\" starved the thread pool for {Text.Seconds(Math.Round(phase.StarvedSeconds ?? 0))}. "
            + $"Threads {(grew ? $"went from {Text.Count(phase.Server?.ThreadsAtStart)} to" : "stayed at")} "
            + $"{Text.Count(phase.PeakThreads)}, and {course}. "
            + (
                phase.SecondsToIdeal is { } seconds
                    ? $"It took {Text.Seconds(seconds)} to reach {ideal}."
                    : $"It never reached {ideal}."
            );
    }

    private static string WhereTheTimeWent(TimeSplit? split) =>
        split?.BeforeHandler > split?.Total / 2 ? ", most of it before the handler started"
        : split?.RestOfHandler > split?.Total / 2
            ? ", most of it inside the handler, waiting for a thread to finish the call"
        : "";

    private static string DescribeHealthy(PhaseResult phase) =>
        $"\"{phase.Name}\" ran at {Text.Number(phase.RequestsPerSecond)} req/s"
        + (phase.ShareOfIdeal is { } share ? $", {Text.Percent(share)} of the ideal," : "")
        + $" with a median of {Text.Ms(phase.LatencyMs.P50)}"
        + (phase.PeakThreads is { } threads ? $" on {Text.Count(threads, "thread")}" : "")
        + (
            phase.SecondsToIdeal is { } seconds
                ? $", and was up to speed after {Text.Seconds(Math.Round(seconds, 1))}."
                : "."
        );

    private static string? WhyNotStarved(PhaseResult phase, Launcher launcher)
    {
        if (phase is not { Server: { MinThreads: { } minimum } server, ShareOfIdeal: > 0 } || IsPoolBound(phase))
        {
            return null;
        }

        var byHand = launcher == Launcher.WebClient;
        var more = $"Use more workers (-c {Math.Max(minimum * 4, Phase.DefaultWorkers)})";
        var needed = phase.IdealRequestsPerSecond * server.DelayMs / 1000;
        return server.GrownEarlierTo is { } grown
                ? $"the pool was still grown from earlier load, to {Text.Count(grown, "thread")}. "
                    + $"{(byHand ? "Restart WebServer" : "Remove keepServer")} for a cold pool."
            : minimum < needed / 2
                ? (
                    phase.Samples.Average(sample => sample.MachineCpu) >= Ramp.FullCpu
                        ? "the CPU was full before the threads ran out. Use a longer --delay."
                        : "the phase was too short to tell, or the pool grew fast enough. "
                            + "Use a longer -d or more workers."
                )
            : minimum > server.Cores
                ? $"the minimum of {Text.Count(minimum, "thread")} covers this load. {more}, "
                    + $"or {(byHand ? "start WebServer without" : "leave out")} --min-threads."
            : $"with {Text.Count(minimum, "core")} the pool starts with enough threads for this load. {more}, or "
                + (
                    byHand
                        ? "start WebServer with DOTNET_PROCESSOR_COUNT=2."
                        : "imitate a smaller machine with --cores 2."
                );
    }
}
