using System.Diagnostics.Tracing;
using AsyncBench.Diagnostics.Recordings;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Tracing;

namespace AsyncBench.Diagnostics.Sources.Events;

/// <summary>The requests that ASP.NET Core began during one short trace, and which thread began each.</summary>
internal sealed class RequestLog
{
    private const string Hosting = "Microsoft.AspNetCore.Hosting";

    /// <summary>With this keyword, a request's activity id follows it across each <c>await</c>.</summary>
    private const long FlowActivityIds = 0x80;

    /// <summary>They cost the service 4 to 10 µs for each request.</summary>
    public static readonly EventPipeProvider[] Providers =
    [
        new(Hosting, EventLevel.Informational),
        new("System.Threading.Tasks.TplEventSource", EventLevel.Informational, FlowActivityIds),
    ];

    private readonly Lock _gate = new();
    private readonly Dictionary<Guid, string> _routeByActivity = [];
    private readonly Dictionary<int, List<(TimeSpan At, string Route)>> _startsByThread = [];
    private TimeRange? _range;

    public void Listen(TraceEventSource events) =>
        events.Dynamic.AddCallbackForProviderEvent(Hosting, "Request/Start", Add);

    public string? RouteOf(Guid activity)
    {
        lock (_gate)
        {
            return _routeByActivity.GetValueOrDefault(activity);
        }
    }

    /// <summary>The last request that a thread had begun by a moment. After an await, it runs others' code.</summary>
    public string? LastRouteOn(int threadId, TimeSpan at)
    {
        lock (_gate)
        {
            var starts = _range?.Contains(at) == true ? _startsByThread.GetValueOrDefault(threadId) : null;
            return starts?.FindLast(start => start.At <= at).Route;
        }
    }

    /// <param name="origin">The recording's time zero.</param>
    public List<RouteTraffic> Traffic(TimeSpan origin)
    {
        lock (_gate)
        {
            if (_range is null)
            {
                return [];
            }

            var range = new TimeRange(_range.From - origin, _range.To - origin);
            return _startsByThread.Values
                .SelectMany(starts => starts)
                .CountBy(start => start.Route)
                .Select(route => new RouteTraffic(range, route.Key, route.Value))
                .ToList();
        }
    }

    private void Add(TraceEvent start)
    {
        var route = Routes.WithoutValues($"{start.PayloadByName("method")}", $"{start.PayloadByName("path")}");
        var at = start.Moment();
        lock (_gate)
        {
            _range = new TimeRange(_range?.From ?? at, at);
            _startsByThread.TryAdd(start.ThreadID, []);
            _startsByThread[start.ThreadID].Add((at, route));
            if (start.ActivityID != Guid.Empty)
            {
                _routeByActivity[start.ActivityID] = route;
            }
        }
    }
}
