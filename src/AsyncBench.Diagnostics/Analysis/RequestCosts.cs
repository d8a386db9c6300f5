using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>Relates one blocker's time to the requests that caused it.</summary>
internal sealed class RequestCosts
{
    /// <summary>Less is what spills over from the phase before, or a request that was taken for another.</summary>
    private const double MinShareOfTime = 0.02;

    private readonly IReadOnlyList<BlockedTime> _times;
    private readonly List<RouteTraffic> _traffic;

    /// <summary>A task needs a thread to finish, so starvation stretches all but the shortest waits for one.</summary>
    private readonly bool _waitsForThreads;

    public RequestCosts(IReadOnlyList<BlockedTime> times, IReadOnlyList<RouteTraffic> traffic, bool isStarved)
    {
        _times = times;
        _waitsForThreads = isStarved && times[0].Thread.Site.Kind == WaitKind.Task;
        _traffic = [.. traffic.Where(IsCause).OrderByDescending(SecondsOf)];
    }

    /// <summary>The routes on which it blocked, the worst first.</summary>
    public List<string> Routes => [.. _traffic.Select(traffic => traffic.Route).Distinct()];

    /// <summary>The mean over the requests to those routes; null if nothing is known to have ended.</summary>
    public double? MsPerRequest
    {
        get
        {
            var seconds = IsCountedByWaits ? SecondsByEndedWaits() : SecondsByEndedRequests();
            return seconds is null ? null : Math.Round(1000 * seconds.Value, 3);
        }
    }

    public bool IsEstimated => _waitsForThreads || !_times.All(time => time.IsRecorded);

    private bool IsCountedByWaits => _traffic is [{ IsOwnLoad: true }] && _times.All(time => time.IsRecorded);

    /// <summary>
    /// A starved service sends its replies late, so more requests have had their waits than have ended. Each is taken
    /// to make the lowest whole number of waits that fits.
    /// </summary>
    private double? SecondsByEndedWaits()
    {
        var load = _traffic[0];
        var waits = _times
            .Where(time => load.Range.Contains(time.Range.From) && load.Range.Contains(time.Range.To))
            .Select(time => time.Seconds)
            .Order()
            .ToList();
        var begun = load.Requests + load.Unfinished;
        if (waits.Count == 0 || begun == 0)
        {
            return null;
        }

        var waitsPerRequest = Math.Ceiling((double)waits.Count / begun);
        var requests = Math.Max(waits.Count / waitsPerRequest, load.Requests);
        var seconds = _waitsForThreads ? waits.Take(1 + (waits.Count / 10)).Average() : waits.Average();
        return seconds * waits.Count / requests;
    }

    private double? SecondsByEndedRequests()
    {
        if (!_traffic.Exists(traffic => traffic.Requests > 0))
        {
            return null;
        }

        return _traffic.Select(traffic => traffic.Range).Distinct().Sum(SecondsWithin) / _traffic.Sum(RequestsOf);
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

    /// <summary>A request that was still blocked at the end had, on average, half of its wait behind it.</summary>
    private double RequestsOf(RouteTraffic traffic)
    {
        var end = traffic.Range.To;
        var blockedAtEnd = _times.Where(time => time.Range.Contains(end)).Sum(time => time.Thread.Weight);
        return traffic.Requests + (Math.Min(blockedAtEnd, traffic.Unfinished) / 2);
    }
}
