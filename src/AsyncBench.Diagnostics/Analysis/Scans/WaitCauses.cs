using AsyncBench.Common.Timing;
using AsyncBench.Diagnostics.Recordings;

namespace AsyncBench.Diagnostics.Analysis.Scans;

/// <summary>One request of a scan.</summary>
/// <param name="Endpoint">Its index.</param>
/// <param name="Range">From its start to the end of its reply, on the recording's clock.</param>
public sealed record Visit(int Endpoint, TimeRange Range);

/// <summary>A wait, and the last request that had begun by then.</summary>
/// <param name="Visit">Null for a wait that no request caused.</param>
internal sealed record CausedWait(BlockedTime Time, Visit? Visit);

/// <summary>
/// Tells the waits that a scan's requests caused from those that go on anyway, such as a timer's. Requests come one at
/// a time, with a quiet time before the first and after the last.
/// </summary>
/// <param name="visits">In the order of their times.</param>
/// <param name="scan">The requests' time with both quiet times.</param>
internal sealed class WaitCauses(IReadOnlyList<Visit> visits, TimeRange scan)
{
    /// <summary>Code that also waits in the quiet times must wait this many times as often for an endpoint.</summary>
    private const int MinRateOverQuiet = 4;

    /// <summary>Work that a request leaves behind may begin this long after its reply.</summary>
    private static readonly TimeSpan MaxAftermath = TimeSpan.FromMilliseconds(100);

    /// <summary>The start and end of a sampled wait are known to within a sample or two.</summary>
    private static readonly TimeSpan Tolerance = TimeSpan.FromMilliseconds(1.5);

    private readonly List<TimeSpan> _starts = [.. visits.Select(visit => visit.Range.From)];
    private readonly ILookup<int, Visit> _byEndpoint = visits.ToLookup(visit => visit.Endpoint);

    private double QuietSeconds => scan.Seconds - (visits[^1].Range.To - visits[0].Range.From).TotalSeconds;

    public bool IsFirst(Visit visit) => _byEndpoint[visit.Endpoint].First() == visit;

    /// <summary>Waits are judged together where the application's code on their stacks is the same.</summary>
    public List<CausedWait> Find(IEnumerable<BlockedTime> waits) =>
        waits
            .Where(wait => wait.Range.To > scan.From)
            .GroupBy(wait => wait.Thread.Stack)
            .GroupBy(same => (same.Key.Site, string.Join(' ', same.Key.ApplicationFrames.Select(frame => frame.Id))))
            .SelectMany(path => Judge([.. path.SelectMany(same => same).Select(Place)]))
            .ToList();

    private static bool IsInside(CausedWait wait) =>
        wait.Visit is { Range: var request }
        && wait.Time.Range.From >= request.From - Tolerance
        && wait.Time.Range.To <= request.To + Tolerance
        && wait.Time.Range.SecondsWithin(request) >= Math.Min(wait.Time.Seconds, request.Seconds) / 2;

    /// <summary>A timer that a request started has that request's id, but not its time.</summary>
    private static bool IsProven(CausedWait wait) =>
        wait.Time.Thread.Stack.IsStartOfRequest || (wait.Time.Thread.Thread.Route is not null && IsInside(wait));

    private static int RequestsHit(IEnumerable<CausedWait> waits) =>
        waits.Where(IsInside).DistinctBy(wait => wait.Visit).Count();

    private CausedWait Place(BlockedTime wait)
    {
        var slack = Duration.Min(Tolerance, (wait.Range.To - wait.Range.From) / 2);
        var at = wait.IsRecorded ? wait.Range.From : wait.Range.From + slack;
        var visit = visits.ElementAtOrDefault(_starts.IndexOfLastUpTo(at));
        return new CausedWait(wait, at <= visit?.Range.To + MaxAftermath ? visit : null);
    }

    private IEnumerable<CausedWait> Judge(List<CausedWait> path)
    {
        var quiet = path.Count(wait => wait.Visit is null);
        var byEndpoint = path.Where(wait => wait.Visit is not null).ToLookup(wait => wait.Visit!.Endpoint);

        // A timer's waits fall here and there. Those of requests come back to the same endpoints.
        var recurring = byEndpoint.Where(waits => RequestsHit(waits) >= 2).Sum(RequestsHit);
        var followsRequests = 2 * recurring > path.Count
            || path.TrueForAll(wait => IsInside(wait) && IsFirst(wait.Visit!) && MayBeOfRequest(wait));
        var caused = byEndpoint.Where(IsCause).SelectMany(waits => waits).ToHashSet();
        return path.Select(wait => caused.Contains(wait) ? wait : wait with { Visit = null });

        bool IsCause(IGrouping<int, CausedWait> waits) =>
            quiet > 0 ? IsAboveQuiet(waits, quiet) : followsRequests || waits.Any(IsProven) || KeepsPace(waits);
    }

    /// <summary>A request's wait events have its id, and none of its code is called by a timer or the host.</summary>
    private static bool MayBeOfRequest(CausedWait wait)
    {
        var stack = wait.Time.Thread.Stack;
        var isAfterDelay = stack.Frames.Any(frame => frame.Type.Contains("+DelayPromise", StringComparison.Ordinal));
        var isTimer = !isAfterDelay && stack.Frames.Any(frame => frame.Type == "System.Threading.TimerQueueTimer");
        var isHosted = stack.ApplicationFrames is [.., var root]
            && root.Name.EndsWith(".ExecuteAsync", StringComparison.Ordinal);
        return !wait.Time.IsRecorded && !isTimer && !isHosted;
    }

    /// <summary>Work that each request starts, and does not wait for, ends after the reply.</summary>
    private bool KeepsPace(IGrouping<int, CausedWait> waits) =>
        waits.DistinctBy(wait => wait.Visit).Count() >= Math.Max(5, _byEndpoint[waits.Key].Count() / 2);

    private bool IsAboveQuiet(IGrouping<int, CausedWait> waits, int quiet)
    {
        var seconds = _byEndpoint[waits.Key].Sum(visit => visit.Range.Seconds);
        var isRegular = 2 * RequestsHit(waits) >= Math.Max(6, _byEndpoint[waits.Key].Count());
        return isRegular && waits.Count(IsInside) / seconds > MinRateOverQuiet * quiet / QuietSeconds;
    }
}
