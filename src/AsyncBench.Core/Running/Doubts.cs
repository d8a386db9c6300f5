using System.Diagnostics;
using AsyncBench.Core.Output;
using AsyncBench.Core.Probes;
using AsyncBench.Core.Results;

namespace AsyncBench.Core.Running;

/// <summary>The reasons not to trust a phase's numbers.</summary>
internal static class Doubts
{
    private const double LateMs = 5;
    private const double LateShareOfLatency = 0.1;
    private const double DelayTolerance = 0.05;

    private static readonly TimeSpan LateTick = TimeSpan.FromMilliseconds(250);

    public static IEnumerable<string> Find(PhaseRecord record, PhaseResult result)
    {
        if (record.ReachedCap)
        {
            yield return $"All {Text.Count(result.Workers)} connections were in use, "
                + "so requests waited in the client. Their latency includes that wait; "
                + "-c raises the cap.";
        }
        else if (result.LatenessMs?.P99 is > LateMs and var late && !(late < LateShareOfLatency * result.LatencyMs.P50))
        {
            yield return $"The client ran late: 1% of its requests began {Text.Ms(late)} or more after their time.";
        }

        if (record.LongestTickDelay > LateTick)
        {
            yield return "The client ran late: it stood still for "
                + $"{Text.Ms(record.LongestTickDelay.TotalMilliseconds)}.";
        }

        var full = result
            .Samples.Where(sample => sample.MachineCpu >= Ramp.FullCpu)
            .Sum(sample => sample.LengthSeconds);
        if (full > Math.Max(1.5, result.Seconds / 4))
        {
            yield return $"This machine's CPU was full for {Text.Seconds(full)} of "
                + $"{Text.Seconds(result.Seconds)}, which limits throughput by itself.";
        }

        if (CpuQuota.ThrottledShare(record.FirstQuota, record.LastQuota) is >= CpuQuota.Spent and var throttled)
        {
            yield return $"The CPU quota of {Text.Number(record.LastQuota?.Cores)} cores was used up "
                + $"{Text.Percent(throttled)} of the time.";
        }

        if (
            result.Server is { DelayMs: > 0 and var delay, AchievedDelayMs: { } achieved }
            && Math.Abs(achieved - delay) > DelayTolerance * delay
        )
        {
            yield return $"The database took {Text.Ms(achieved)} instead of {Text.Ms(delay)}, "
                + "so the ideal was out of reach.";
        }

        if (result.Server?.GrownEarlierTo is { } grown)
        {
            yield return $"The pool had already grown to {Text.Count(grown)} threads before this phase, "
                + "so this is no cold start.";
        }

        if (Debugger.IsAttached || record.First is { DebuggerAttached: true })
        {
            yield return "A debugger was attached, which slows the program and its thread pool. "
                + "Start without it (Ctrl+F5).";
        }
    }
}
