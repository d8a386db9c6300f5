using AsyncBench.Common.Probing;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Running;

/// <summary>The arithmetic from a phase's observations to its result.</summary>
internal static class PhaseAnalysis
{
    /// <summary>Threads above the minimum that a pool gains from starting up and from a warm-up.</summary>
    private const int UsualExtraThreads = 6;

    public static PhaseResult Summarize(PhaseRecord record)
    {
        var (total, samples, server, ideal) = (record.Total, record.Samples, Facts(record), Ideal(record));
        var seconds = samples.LastOrDefault()?.Seconds ?? 0;
        var busySeconds = total.All.Count == 0 ? 0 : (total.Counts.LastOutcome - record.Start).TotalSeconds;
        var hasRequests = total.All.Count > 0;
        var result = new PhaseResult
        {
            Name = record.Phase.Name ?? record.Phase.Target,
            Endpoint = record.Endpoint?.Name ?? record.Phase.Target,
            Workers = record.Workers,
            Repeat = record.Repeat,
            Complete = record.Complete,
            StartedAt = record.StartedAt,
            Seconds = seconds,
            Sent = total.Counts.Sent,
            Completed = total.Counts.Replied,
            Succeeded = total.Successes.Count,
            Failed = total.Failed,
            Unfinished = total.Unfinished,
            Resent = total.Counts.Resent,
            Failures = total
                .FailuresByCause.Where(failure => failure.Key != Load.Failures.Unfinished)
                .OrderByDescending(failure => failure.Value)
                .ToDictionary(),
            RequestsPerSecond =
                record.HasLoad && Throughput(record, seconds, busySeconds) is var rate && double.IsFinite(rate)
                    ? Math.Round(rate, 3)
                    : null,
            IdealRequestsPerSecond = ideal,
            SecondsToIdeal = ideal is null ? null : Ramp.SecondsToIdeal(samples, ideal.Value, server?.DelayMs),
            RelapsesAtSeconds = ideal is null ? [] : Ramp.Relapses(samples, ideal.Value, server?.DelayMs),
            StarvedSeconds =
                ideal is not null && record.First is { BusyThreads: not null, MinThreads: { } minimum }
                    ? Math.Round(Ramp.StarvedSeconds(samples, ideal.Value, minimum, server?.DelayMs), 3)
                    : null,
            PeakThreads = samples.Select(sample => sample.Threads).Append(record.Last?.Threads).Max(),
            LatencyMs = total.Latency.Summarize(),
            LatenessMs = total.Lateness.Summarize() is { Max: not null } lateness ? lateness : null,
            TimeSplitMs = Split(record, server?.DelayMs),
            AllRequests = new Traffic(
                busySeconds,
                IfAny(total.All.MinMs),
                IfAny(total.All.MeanMs),
                IfAny(total.All.MaxMs),
                IfAny(total.All.DeviationMs),
                total.Counts.BytesSent,
                total.Counts.BytesReceived
            ),
            Server = server,
            Histogram = total.Latency.ToHistogram(),
            Samples = [.. samples],
            PauseSamples = [.. record.PauseSamples],
        };
        return result with { Doubts = [.. Doubts.Find(record, result)] };

        double? IfAny(double ms) => hasRequests ? Math.Round(ms, 3) : null;
    }

    public static double? DelayMs(Endpoint? endpoint, ProbeReading? reading) =>
        endpoint?.WaitsFor switch
        {
            WaitsFor.Database => reading?.Database?.DelayMs,
            WaitsFor.Timer => reading?.DelayMs,
            WaitsFor.Downstream => reading?.DownstreamDelayMs,
            _ => null,
        };

    public static double? Ideal(PhaseRecord record) =>
        record.HasLoad
            ? Ramp.Ideal(record.Phase, DelayMs(record.Endpoint, record.First), Database(record, record.First)?.PoolSize)
            : null;

    public static ServerFacts? Facts(PhaseRecord record)
    {
        if ((record.First ?? record.Last) is not { } first)
        {
            return null;
        }

        var (before, after) = (Database(record, first), Database(record, record.Last));
        var earlier = record.Endpoint is { Blocks: false }
            ? first.Threads
            : Math.Max(first.Threads, first.PeakThreads ?? 0);
        return new ServerFacts
        {
            Cores = first.Cores,
            MinThreads = first.MinThreads,
            ThreadsAtStart = record.First?.Threads,
            GrownEarlierTo = record.HasLoad && earlier > first.MinThreads + UsualExtraThreads ? earlier : null,
            DelayMs = DelayMs(record.Endpoint, first),
            AchievedDelayMs = Round(after?.Achieved.Since(before?.Achieved ?? default).MeanMs),
            Database = before?.Name,
            DatabaseRoundTripMs = Round(after?.RoundTrips.Since(before?.RoundTrips ?? default).MeanMs),
            DbPoolSize = before?.PoolSize,
            Failures = (record.Last?.Failures ?? new Dictionary<string, long>())
                .Select(failure =>
                    (failure.Key, Count: failure.Value - (first.Failures?.GetValueOrDefault(failure.Key) ?? 0))
                )
                .Where(failure => failure.Count > 0)
                .ToDictionary(),
        };
    }

    /// <summary>
    /// A counted phase lasts until its last request ends. A timed one is read both at the end of its duration and at
    /// the last success of its drain, and the higher counts: the first misses requests that are all but done, and one
    /// straggler thins the second.
    /// </summary>
    private static double Throughput(PhaseRecord record, double seconds, double busySeconds)
    {
        var (succeeded, counts) = (record.Total.Successes.Count, record.Total.Counts);
        if (record.Phase.Duration?.TotalSeconds is not { } duration || seconds < duration)
        {
            return succeeded / (record.Complete && busySeconds > 0 ? busySeconds : seconds);
        }

        return Math.Max(
            counts.SucceededInTime / duration,
            succeeded / Math.Max(duration, (counts.LastSuccess - record.Start).TotalSeconds)
        );
    }

    private static TimeSplit? Split(PhaseRecord record, double? delayMs)
    {
        // The server's mean and the client's must be of the same requests: not if others load it too, or many were cut
        // off.
        var successes = record.Total.Successes;
        if (
            delayMs is not { } delay
            || record.First?.Handlers is not { } before
            || record.Last?.Handlers?.Since(before) is not { MeanMs: { } handler } handled
            || Math.Abs(handled.Count - successes.Count) > 0.02 * successes.Count
        )
        {
            return null;
        }

        var connection = Database(record, record.Last)
            ?.PoolWaits.Since(record.First.Database?.PoolWaits ?? default)
            .MeanMs
            ?? 0;

        // Task.Delay may end early, which must not show as a negative part.
        handler = Math.Min(handler, successes.MeanMs);
        delay = Math.Clamp(handler - connection, 0, delay);
        return new TimeSplit(
            Math.Round(successes.MeanMs - handler, 3),
            Math.Round(connection, 3),
            Math.Round(delay, 3),
            Math.Round(Math.Max(0, handler - connection - delay), 3)
        );
    }

    private static DatabaseReading? Database(PhaseRecord record, ProbeReading? reading) =>
        record.Endpoint?.WaitsFor == WaitsFor.Database ? reading?.Database : null;

    private static double? Round(double? ms) => ms is { } known ? Math.Round(known, 3) : null;
}
