using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Analysis.Scans;

/// <summary>From the recording of a scan to a diagnosis of each endpoint.</summary>
/// <param name="endpoints">With what their replies showed.</param>
/// <param name="visits">In the order of their times.</param>
/// <param name="scan">The requests' time, with the quiet times before and after.</param>
public sealed class EndpointAnalyzer(
    IReadOnlyList<ScannedEndpoint> endpoints,
    IReadOnlyList<Visit> visits,
    TimeRange scan)
{
    private readonly WaitCauses _causes = new(visits, scan);
    private readonly Dictionary<BlockedTime, Visit> _visitOf = new(ReferenceEqualityComparer.Instance);

    private enum Occurrence
    {
        Repeated,

        /// <summary>The application's own wait, in an endpoint's first request alone.</summary>
        FirstRequest,

        /// <summary>A library's wait as it is first used.</summary>
        FirstUse,
        Background,
    }

    /// <param name="allowed">The patterns of <c>--allow</c>, and the entries of <c>--allow-file</c>.</param>
    public Diagnosis Analyze(Recording recording, IReadOnlyList<string> allowed)
    {
        var all = visits.Count == 0 ? [] : PoolWaits.In(recording);
        var waits = _causes.Find(all)
            .GroupBy(
                wait =>
                    (wait.Visit?.Endpoint, wait.Time.Thread.Site, wait.Time.Thread.Stack.NearestApplicationFrame?.Id))
            .SelectMany(place => Classify([.. place]))
            .ToLookup(wait => wait.Occurrence, wait => wait.Time);
        var verdict = new ScanVerdict(all, allowed);
        var blockers = verdict.Blockers.Group([.. waits[Occurrence.Repeated], .. waits[Occurrence.FirstRequest]])
            .ToList();
        var firstUse = verdict.Blockers.Group(waits[Occurrence.FirstUse]).ToList();
        var facts = new VerdictFacts(VerdictReason.EndpointsScanned);
        return verdict.Decide(blockers.ConvertAll(WithRequests), facts, DoubtOf(recording)) with
        {
            FirstUse = firstUse.ConvertAll(WithRequests),
            Background = verdict.Blockers.Rank(waits[Occurrence.Background]),
            Endpoints = WorstFirst(endpoints.Select((_, index) => Describe(index, blockers, firstUse))),
            Process = recording.Process,
        };
    }

    private static List<ScannedEndpoint> WorstFirst(IEnumerable<ScannedEndpoint> judged) =>
        judged
            .OrderByDescending(endpoint => endpoint.Blocks)
            .ThenBy(endpoint => endpoint.IsFirstRequestOnly == endpoint.Blocks)
            .ThenByDescending(endpoint => endpoint.BlockedMsPerRequest)
            .ThenBy(endpoint => endpoint.Requests == 0)
            .ThenBy(endpoint => endpoint.Reached)
            .ToList();

    private VerdictReason? DoubtOf(Recording recording)
    {
        if (!endpoints.Any(endpoint => endpoint.Reached))
        {
            return VerdictReason.NoEndpointReached;
        }

        if (recording.Process.Runtime == WatchedProcess.NativeAot)
        {
            return VerdictReason.NativeAot;
        }

        if (recording.HasLostEvents)
        {
            return VerdictReason.LostEvents;
        }

        return 2 * recording.Traffic.Sum(traffic => traffic.Requests) < visits.Count
            ? VerdictReason.WrongProcess
            : null;
    }

    /// <param name="place">The waits at one place, for one endpoint or for none.</param>
    private IEnumerable<(Occurrence Occurrence, BlockedTime Time)> Classify(List<CausedWait> place)
    {
        var times = place.ConvertAll(WithRoute);
        var certain = PoolWaits.Certain(times);
        if (place[0].Visit is null)
        {
            var isBlocking = certain.Count > 0 && times[0].Thread.Stack.NearestApplicationFrame?.IsMain != true;
            return isBlocking ? certain.Select(time => (Occurrence.Background, time)) : [];
        }

        var isOwn = PoolWaits.IsApplicationsOwn(times[0]);
        var requests = endpoints[place[0].Visit!.Endpoint].Requests;
        var later = (certain.Count > 0 ? certain : times).FindAll(time => !_causes.IsFirst(_visitOf[time]));
        var laterRequests = later.DistinctBy(time => _visitOf[time]).Count();
        var isRepeated = certain.Count > 0
            ? laterRequests >= (isOwn || requests <= 3 ? 1 : 2)
            : laterRequests >= 2 && PoolWaits.AreLongAndRepeated(later);
        if (isRepeated)
        {
            return later.Select(time => (Occurrence.Repeated, time));
        }

        var isFramework = times[0].Thread.Stack is { Waiter.Owner: Owner.Framework, NearestApplicationFrame: null };
        return isFramework ? [] : certain.Select(time => (isOwn ? Occurrence.FirstRequest : Occurrence.FirstUse, time));
    }

    /// <summary>The wait with its endpoint's route, which is more exact than that of an event.</summary>
    private BlockedTime WithRoute(CausedWait wait)
    {
        if (wait.Visit is not { } visit)
        {
            return wait.Time;
        }

        var thread = wait.Time.Thread.Thread with { Route = endpoints[visit.Endpoint].Route };
        var time = wait.Time with { Thread = new BlockedThread(thread, Holders: []) };
        _visitOf[time] = visit;
        return time;
    }

    private Blocker WithRequests((Blocker Blocker, List<BlockedTime> Times) group)
    {
        var byEndpoint = group.Times
            .GroupBy(time => _visitOf[time].Endpoint)
            .Select(
                times => (endpoints[times.Key].Route, Ms: MsPerRequest(times), IsFirst: times.All(IsInFirstRequest)))
            .OrderByDescending(endpoint => endpoint.Ms)
            .ToList();
        return group.Blocker with
        {
            Routes = [.. byEndpoint.Select(endpoint => endpoint.Route).Distinct()],
            BlockedMsPerRequest = Math.Round(byEndpoint.Average(endpoint => endpoint.Ms), 3),
            IsFirstRequestOnly = byEndpoint.TrueForAll(endpoint => endpoint.IsFirst),
        };
    }

    private ScannedEndpoint Describe(
        int index,
        List<(Blocker Blocker, List<BlockedTime> Times)> blockers,
        List<(Blocker Blocker, List<BlockedTime> Times)> firstUse)
    {
        var counted = OfEndpoint(blockers);
        var shown = counted.Count > 0 ? counted : OfEndpoint(firstUse);
        var times = shown.SelectMany(group => group.Times).ToList();
        var withoutBlocking = endpoints[index].Reached ? 0 : (double?)null;
        return endpoints[index] with
        {
            Blocks = counted.Count > 0,
            BlockedMsPerRequest = times.Count > 0 ? Math.Round(MsPerRequest(times), 3) : withoutBlocking,
            IsFirstRequestOnly = times.Count > 0 && times.TrueForAll(IsInFirstRequest),
            Blockers = [.. shown.Select(group => group.Name).Distinct()],
        };

        List<(string Name, List<BlockedTime> Times)> OfEndpoint(
            List<(Blocker Blocker, List<BlockedTime> Times)> groups) =>
            groups
                .Select(
                    group => (group.Blocker.Name, Times: group.Times.FindAll(time => _visitOf[time].Endpoint == index)))
                .Where(group => group.Times.Count > 0)
                .OrderBy(group => group.Times.TrueForAll(IsInFirstRequest))
                .ThenByDescending(group => MsPerRequest(group.Times))
                .ToList();
    }

    private bool IsInFirstRequest(BlockedTime time) => _causes.IsFirst(_visitOf[time]);

    /// <summary>Over one endpoint's requests after the first; or in the first, if no other blocked.</summary>
    private double MsPerRequest(IEnumerable<BlockedTime> times)
    {
        var byFirst = times.ToLookup(IsInFirstRequest);
        if (byFirst[false].FirstOrDefault() is not { } later)
        {
            return 1000 * byFirst[true].Sum(time => time.Seconds);
        }

        return 1000 * byFirst[false].Sum(time => time.Seconds) / (endpoints[_visitOf[later].Endpoint].Requests - 1);
    }
}
