using AsyncBench.Core.Load;
using AsyncBench.Core.Probes;
using AsyncBench.Core.Results;

namespace AsyncBench.Core.Analysis;

/// <summary>The reasons not to trust a phase's numbers. Each rule is one method.</summary>
internal static class Doubts
{
    /// <summary>The precise timer is under 1 ms late on a quiet machine.</summary>
    private const double MaxLatenessMs = 5;

    /// <summary>Lateness that is a smaller part of the median than this changes no figure much.</summary>
    private const double MaxLatenessShare = 0.1;

    /// <summary>The mock keeps within 2% of its delay until it runs out of CPU.</summary>
    private const double MaxDelayError = 0.05;

    /// <summary>Start-up fills the CPU for about a second, whatever the load.</summary>
    private const double MaxFullCpuSeconds = 1.5;

    /// <summary>The phase monitor wakes every 50 ms, so this is far beyond a busy machine's delays.</summary>
    private static readonly TimeSpan MaxPause = TimeSpan.FromMilliseconds(250);

    public static List<Doubt> Find(PhaseRecord record, PhaseResult result)
    {
        Doubt?[] doubts =
        [
            ConnectionCap(record) ?? ClientLate(result),
            ClientPaused(record),
            WorkersRested(record),
            CpuFull(DoubtKind.ClientCpuFull, result, sample => sample.MachineCpu)
                ?? CpuFull(DoubtKind.ServerCpuFull, result, sample => sample.ServerMachineCpu),
            CpuQuotaUsedUp(record),
            DelayOff(result),
            WarmPool(result),
            Debugger(record),
        ];
        return [.. doubts.OfType<Doubt>()];
    }

    private static Doubt? ConnectionCap(PhaseRecord record) =>
        record.WaitedForConnection > 0
            ? new Doubt(DoubtKind.ConnectionCap, record.WaitedForConnection, record.Workers)
            : null;

    private static Doubt? ClientLate(PhaseResult result)
    {
        var lateMs = result.LatenessMs?.P99 ?? 0;
        var medianMs = result.LatencyMs.P50 ?? 0;
        var limitMs = Math.Max(MaxLatenessMs, MaxLatenessShare * medianMs);
        return lateMs > limitMs ? new Doubt(DoubtKind.ClientLate, lateMs) : null;
    }

    private static Doubt? ClientPaused(PhaseRecord record) =>
        record.LongestPause > MaxPause
            ? new Doubt(DoubtKind.ClientPaused, record.LongestPause.TotalMilliseconds)
            : null;

    /// <summary>A fixed rate keeps its schedule, and never rests.</summary>
    private static Doubt? WorkersRested(PhaseRecord record)
    {
        var rests = record.Phase.Rate is null ? record.Total.Counts.RepeatedConnectFailures : 0;
        return rests > 0 ? new Doubt(DoubtKind.WorkersRested, rests, Worker.Rest.TotalMilliseconds) : null;
    }

    private static Doubt? CpuFull(DoubtKind kind, PhaseResult result, Func<Sample, double?> busyShare)
    {
        var seconds = result.Samples
            .Where(sample => CpuLoad.IsFull(busyShare(sample)))
            .Sum(sample => sample.LengthSeconds);
        var limitSeconds = Math.Max(MaxFullCpuSeconds, result.Seconds / 4);
        return seconds > limitSeconds ? new Doubt(kind, Math.Round(seconds, 3)) : null;
    }

    private static Doubt? CpuQuotaUsedUp(PhaseRecord record)
    {
        var throttled = CpuQuota.ThrottledShare(record.FirstQuota, record.LastQuota);
        return CpuLoad.IsQuotaUsedUp(throttled)
            ? new Doubt(DoubtKind.CpuQuotaUsedUp, throttled, record.LastQuota?.Cores)
            : null;
    }

    private static Doubt? DelayOff(PhaseResult result)
    {
        if (result.Server is not { DelayMs: { } delay, AchievedDelayMs: { } achieved } || delay == 0)
        {
            return null;
        }

        var errorMs = Math.Abs(achieved - delay);
        var kind = result.Server.Database is null ? DoubtKind.TimerOff : DoubtKind.DelayOff;
        return errorMs > MaxDelayError * delay ? new Doubt(kind, achieved, delay) : null;
    }

    private static Doubt? WarmPool(PhaseResult result) =>
        result.Server?.GrownEarlierTo is { } threads ? new Doubt(DoubtKind.WarmPool, threads) : null;

    private static Doubt? Debugger(PhaseRecord record) =>
        record.ClientHasDebugger || record.First is { DebuggerAttached: true } ? new Doubt(DoubtKind.Debugger) : null;
}
