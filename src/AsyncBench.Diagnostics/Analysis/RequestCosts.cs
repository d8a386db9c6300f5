using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>Relates one blocker's time to the requests that caused it.</summary>
internal sealed class RequestCosts
{
    /// <summary>Less is what spills over from the phase before, or a request that was taken for another.</summary>
    private const double MinShareOfTime = 0.02;

    /// <summary>With more requests that may or may not have had their wait, the mean could be far out.</summary>
    private const double MaxShareInDoubt = 0.15;

    /// <summary>Waits count as stretched if their median is this many times that of the shortest quarter.</summary>
    private const double MinStretch = 3;

    /// <summary>A little of a recorded wait is spinning, which only samples show.</summary>
    private const double MaxShareSampled = 0.1;

    private readonly IReadOnlyList<BlockedTime> _times;
    private readonly List<RouteTraffic> _traffic;
    private readonly long _backlog;

    /// <param name="backlog">The work that waited in a starved pool; 0 for a pool that was not starved.</param>
    public RequestCosts(IReadOnlyList<BlockedTime> times, IReadOnlyList<RouteTraffic> traffic, long backlog)
    {
        _times = times;
        _backlog = backlog;
        _traffic = [.. traffic.Where(IsCause).OrderByDescending(SecondsOf)];
    }

    /// <summary>The routes on which it blocked, the worst first.</summary>
    public List<string> Routes => [.. _traffic.Select(traffic => traffic.Route).Distinct()];

    /// <summary>The mean over the requests to those routes; null if their number is in doubt.</summary>
    public double? MsPerRequest
    {
        get
        {
            var seconds = _traffic is [{ IsOwnLoad: true } load] ? SecondsUnder(load) : SecondsByCount();
            return seconds is null ? null : Math.Round(1000 * seconds.Value, 3);
        }
    }

    public bool IsEstimated => WaitsForThreads || SampledSeconds > MaxShareSampled * _times.Sum(time => time.Seconds);

    private double SampledSeconds => _times.Where(time => !time.IsRecorded).Sum(time => time.Seconds);

    private bool AreRecorded => _times.All(time => time.IsRecorded);

    /// <summary>A task needs a thread to finish, so starvation stretches all but the shortest waits for one.</summary>
    private bool WaitsForThreads => _backlog > 0 && _times[0].Thread.Site.Kind == WaitKind.Task;

    /// <summary>
    /// A starved service sends its replies late, so more requests have had their waits than have ended. Each is taken
    /// to make the lowest whole number of waits that fits.
    /// </summary>
    private static double RequestsThatMade(long waits, RouteTraffic load)
    {
        var waitsPerRequest = Math.Ceiling((double)waits / (load.Requests + load.Unfinished));
        return Math.Max(waits / waitsPerRequest, load.Requests);
    }

    private double? SecondsUnder(RouteTraffic load)
    {
        if (AreRecorded)
        {
            return SecondsByEndedWaits(load);
        }

        var wakeUps = load.Unfinished > 0 && !WaitsForThreads ? CountWakeUps(load.Range) : 0;
        if (wakeUps > 0)
        {
            return SecondsWithin(load.Range) / (RequestsThatMade(wakeUps, load) + (BlockedAtEnd(load) / 2));
        }

        return SecondsByCount();
    }

    private double? SecondsByEndedWaits(RouteTraffic load)
    {
        // The range is noted a moment before the load begins, so its end can cut off the last requests' waits.
        var haveAllEnded = load.Unfinished == 0;
        var waits = _times
            .Where(time => load.Range.Contains(time.Range.From))
            .Where(time => haveAllEnded || load.Range.Contains(time.Range.To))
            .Select(time => time.Seconds)
            .Order()
            .ToList();
        if (waits.Count == 0 || load.Requests + load.Unfinished == 0)
        {
            return null;
        }

        var shortest = waits.Take(1 + (waits.Count / 4)).Average();
        var median = waits[waits.Count / 2];
        var unstretched = median > MinStretch * shortest ? shortest : median;
        var seconds = WaitsForThreads ? unstretched : waits.Average();
        return seconds * waits.Count / RequestsThatMade(waits.Count, load);
    }

    /// <summary>A request that was still blocked at the end had, on average, half of its wait behind it.</summary>
    private double? SecondsByCount()
    {
        var requests = _traffic.Sum(traffic => traffic.Requests);
        var inDoubt = _traffic.Sum(traffic => traffic.IsOwnLoad ? traffic.Unfinished : _backlog);
        if (requests == 0 || inDoubt > MaxShareInDoubt * requests)
        {
            return null;
        }

        var seconds = _traffic.Select(traffic => traffic.Range).Distinct().Sum(SecondsWithin);
        return seconds / (requests + (_traffic.Sum(BlockedAtEnd) / 2));
    }

    /// <summary>By the system's count, for the threads that were blocked here in one snapshot and the next.</summary>
    private long CountWakeUps(TimeRange range)
    {
        var counts = _times
            .Where(time => time.Range.From < range.To)
            .GroupBy(time => time.Thread.Thread.ThreadId)
            .SelectMany(times => times.Zip(times.Skip(1)))
            .Where(pair => pair.First.Range.To == pair.Second.Range.From)
            .Select(pair => pair.Second.Thread.Thread.Facts.Sleeps - pair.First.Thread.Thread.Facts.Sleeps)
            .OfType<long>()
            .Order()
            .ToList();

        // Counts well above the usual come from locks on the way, as while the code is compiled.
        var usual = counts.ElementAtOrDefault(counts.Count / 4);
        return counts.Sum(count => Math.Min(count, (2 * usual) + 1));
    }

    private double BlockedAtEnd(RouteTraffic traffic)
    {
        var blocked = _times.Where(time => time.Range.Contains(traffic.Range.To)).Sum(time => time.Thread.Weight);
        return Math.Min(blocked, traffic.Unfinished);
    }

    private bool IsCause(RouteTraffic traffic) =>
        SecondsOf(traffic) > MinShareOfTime * SecondsWithin(traffic.IsOwnLoad ? TimeRange.All : traffic.Range)
        || (traffic.IsOwnLoad && _times.Count(time => traffic.Range.Contains(time.Range.From)) > traffic.Requests / 2);

    private double SecondsOf(RouteTraffic traffic) =>
        _times
            .Where(time => traffic.IsOwnLoad || time.Thread.Thread.Route == traffic.Route)
            .Sum(time => time.Thread.Weight * time.Range.SecondsWithin(traffic.Range));

    private double SecondsWithin(TimeRange range) =>
        _times.Sum(time => time.Thread.Weight * time.Range.SecondsWithin(range));
}
