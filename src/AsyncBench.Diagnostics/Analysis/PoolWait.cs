using AsyncBench.Diagnostics.Recordings;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>Estimates how long work waited for a pool thread.</summary>
internal static class PoolWait
{
    /// <summary>
    /// A healthy pool at full load keeps work waiting for under 1 ms. The estimate is low rather than high, since one
    /// work item can stand for many sockets.
    /// </summary>
    public const double HarmfulMs = 5;

    /// <summary>
    /// By Little's law, the queue's length divided by the rate at which work is finished. It is at most the time for
    /// which the queue has not been empty, which is also the answer while nothing is finished.
    /// </summary>
    /// <param name="span">The readings to estimate from, in a row.</param>
    /// <param name="all">All readings, in which to find when the queue was last empty.</param>
    public static double Milliseconds(List<PoolReading> span, IReadOnlyList<PoolReading> all)
    {
        if (span is not [var first, .., var last])
        {
            return 0;
        }

        var meanQueue = span.Average(reading => reading.QueueLength);
        if (meanQueue == 0)
        {
            return 0;
        }

        var lastQueued = span.Last(reading => reading.QueueLength > 0);
        var queuedSince = all
            .Reverse()
            .SkipWhile(reading => reading.At > lastQueued.At)
            .TakeWhile(reading => reading.QueueLength > 0)
            .Last();
        var finished = span.Skip(1).Sum(reading => reading.Completed ?? 0);
        var finishedPerSecond = finished / (last.At - first.At).TotalSeconds;
        var seconds = Math.Min(meanQueue / finishedPerSecond, (lastQueued.At - queuedSince.At).TotalSeconds);
        return Math.Round(1000 * seconds, 1);
    }
}
