using AsyncBench.Common.Probing;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Analysis;

/// <summary>What the probe's first and last readings say of the server over a phase.</summary>
internal static class ServerAnalysis
{
    /// <summary>Threads above the minimum that a pool gains from starting up and from a warm-up.</summary>
    private const int UsualExtraThreads = 6;

    /// <summary>The server's mean and the client's are comparable only if their counts are this close.</summary>
    private const double MaxCountDifference = 0.02;

    /// <summary>How long the endpoint waits; null if it waits for nothing, or the probe does not say.</summary>
    public static double? DelayMs(Endpoint? endpoint, ProbeReading? reading) =>
        endpoint?.WaitsFor switch
        {
            WaitsFor.Database => reading?.Database?.DelayMs,
            WaitsFor.Timer => reading?.DelayMs,
            WaitsFor.Downstream => reading?.DownstreamDelayMs,
            _ => null,
        };

    /// <summary>Null unless the endpoint uses the database.</summary>
    public static DatabaseReading? Database(Endpoint? endpoint, ProbeReading? reading) =>
        endpoint?.WaitsFor == WaitsFor.Database ? reading?.Database : null;

    public static ServerFacts? Facts(PhaseRecord record)
    {
        var first = record.First ?? record.Last;
        if (first is null)
        {
            return null;
        }

        var database = Database(record.Endpoint, first);
        return new ServerFacts
        {
            Cores = first.Cores,
            MinThreads = first.MinThreads,
            ThreadsAtStart = record.First?.Threads,
            GrownEarlierTo = GrownEarlierTo(record, first),
            DelayMs = DelayMs(record.Endpoint, first),
            AchievedDelayMs = AchievedDelayMs(record),
            Database = database?.Name,
            DatabaseProduct = database?.Product,
            DatabaseRoundTripMs = DatabaseMeanMs(record, reading => reading.RoundTrips),
            DbPoolSize = database?.PoolSize,
            Failures = FailuresBetween(first, record.Last),
        };
    }

    /// <summary>Null if others load the server too, or many requests were cut off.</summary>
    public static TimeSplit? TimeSplit(PhaseRecord record)
    {
        var successes = record.Total.Successes;
        if (DelayMs(record.Endpoint, record.First) is not { } setDelayMs
            || record.First?.Handlers is not { } before
            || record.Last?.Handlers is not { } after
            || successes.MeanMs is not { } totalMs)
        {
            return null;
        }

        var handled = after.Since(before);
        if (Math.Abs(handled.Count - successes.Count) > MaxCountDifference * successes.Count)
        {
            return null;
        }

        // Task.Delay may end early, which must not show as a negative part.
        var handlerMs = Math.Min(handled.MeanMs.GetValueOrDefault(), totalMs);
        var connectionMs = DatabaseMeanMs(record, reading => reading.PoolWaits) ?? 0;
        var delayMs = Math.Clamp(handlerMs - connectionMs, 0, setDelayMs);
        return new TimeSplit(
            BeforeHandler: Math.Round(totalMs - handlerMs, 3),
            ConnectionWait: connectionMs,
            Delay: Math.Round(delayMs, 3),
            RestOfHandler: Math.Round(Math.Max(0, handlerMs - connectionMs - delayMs), 3));
    }

    private static int? GrownEarlierTo(PhaseRecord record, ProbeReading first)
    {
        if (record.Phase.Kind == PhaseKind.Watch || first.MinThreads is not { } minThreads)
        {
            return null;
        }

        // The pool remembers its size after the threads have left, which matters only to an endpoint that blocks.
        var threads = record.Endpoint is { Blocks: false }
            ? first.Threads
            : Math.Max(first.Threads, first.PeakThreads ?? 0);
        return threads > minThreads + UsualExtraThreads ? threads : null;
    }

    private static double? AchievedDelayMs(PhaseRecord record) =>
        record.Endpoint?.WaitsFor == WaitsFor.Timer
            ? MeanMsBetween(record.First?.TimerWaits, record.Last?.TimerWaits)
            : DatabaseMeanMs(record, reading => reading.Achieved);

    private static double? DatabaseMeanMs(PhaseRecord record, Func<DatabaseReading, TimeTotal> total)
    {
        var before = Database(record.Endpoint, record.First);
        var after = Database(record.Endpoint, record.Last);
        return before is null || after is null ? null : MeanMsBetween(total(before), total(after));
    }

    private static double? MeanMsBetween(TimeTotal? before, TimeTotal? after) =>
        before is { } start && after?.Since(start).MeanMs is { } meanMs ? Math.Round(meanMs, 3) : null;

    private static Dictionary<string, long> FailuresBetween(ProbeReading first, ProbeReading? last)
    {
        Dictionary<string, long> added = [];
        if (last?.Failures is null)
        {
            return added;
        }

        foreach (var (cause, total) in last.Failures)
        {
            var count = total - (first.Failures?.GetValueOrDefault(cause) ?? 0);
            if (count > 0)
            {
                added[cause] = count;
            }
        }

        return added;
    }
}
