using System.Net;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Analysis.Scans;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Scanning.Requests;

namespace AsyncBench.Scanning;

/// <summary>Visits each endpoint, one request at a time, and notes when each request was under way.</summary>
internal sealed class EndpointVisitor(IReadOnlyList<ScanRequest> requests, ScanClient client, TimeProvider time)
{
    /// <summary>After its first request, twenty show a call in ten twice.</summary>
    private const int FirstRoundRequests = 21;
    private const int MaxRequests = 50;

    /// <summary>A slow or refusing endpoint gets the fewest that tell a first use from a habit.</summary>
    private const int MinRequests = 3;
    private const int MaxKeptBytes = 1 << 20;

    /// <summary>Shared among the endpoints. Only many slow ones take longer.</summary>
    private static readonly TimeSpan TimeForAll = TimeSpan.FromSeconds(20);
    private static readonly TimeSpan MaxTimePerRound = TimeSpan.FromSeconds(2);

    /// <summary>Two of the profiler's samples, so that it sees one request's wait end before the next begins.</summary>
    private static readonly TimeSpan Pause = TimeSpan.FromMilliseconds(2);

    private readonly Dictionary<string, Exchange> _named = new(StringComparer.OrdinalIgnoreCase);
    private readonly List<Progress> _progress = [.. requests.Select((request, index) => new Progress(index, request))];
    private readonly List<Visit> _visits = [];

    public IReadOnlyList<Visit> Visits => _visits;

    /// <summary>What the replies so far have shown.</summary>
    public List<ScannedEndpoint> Endpoints => _progress.ConvertAll(endpoint => endpoint.Describe());

    /// <summary>Goes round twice, so that the slower endpoints get the time which the faster ones left.</summary>
    /// <param name="throwIfEnded">For a service that has gone.</param>
    public void VisitAll(Action throwIfEnded, CancellationToken cancellation)
    {
        using var sleep = new PreciseSleep();
        var end = time.Moment() + TimeForAll;
        foreach (var wanted in (int[])[FirstRoundRequests, MaxRequests])
        {
            var round = _progress.FindAll(endpoint => endpoint.Wants(wanted));
            foreach (var (done, endpoint) in round.Index())
            {
                // The first round may overdraw its share, since it is the one that every endpoint needs.
                var share = (end - time.Moment()) / (round.Count - done) * (wanted == MaxRequests ? 1 : 2);
                var until = time.Moment() + Duration.Min(share, MaxTimePerRound);
                while (endpoint.Wants(wanted) && (time.Moment() < until || endpoint.Wants(MinRequests)))
                {
                    Send(endpoint, cancellation);
                    throwIfEnded();
                    sleep.Until(Clock.Now + Pause);
                }
            }
        }
    }

    private void Send(Progress endpoint, CancellationToken cancellation)
    {
        var request = endpoint.Request;
        endpoint.Message ??= request.Build(_named);
        if (endpoint.Message is not { } message)
        {
            endpoint.NoReply = NoReply.MissingValue;
            return;
        }

        var isKept = request.Name is not null && endpoint.Milliseconds.Count == 0;
        var start = time.Moment();
        try
        {
            var exchange = client.Send(message, isKept ? MaxKeptBytes : 0, cancellation);
            endpoint.Add(exchange);
            if (isKept)
            {
                _named[request.Name!] = exchange;
            }
        }
        catch (NoReplyException fault)
        {
            endpoint.NoReply = fault.Reason;
        }

        var range = new TimeRange(start, time.Moment());
        _visits.Add(new Visit(endpoint.Index, range));
        endpoint.Milliseconds.Add(1000 * range.Seconds);
    }

    private sealed class Progress(int index, ScanRequest request)
    {
        private Exchange? _firstSuccess;
        private Exchange? _last;

        public int Index => index;

        public ScanRequest Request => request;

        public Message? Message { get; set; }

        public NoReply? NoReply { get; set; } = request.Skip;

        public List<double> Milliseconds { get; } = [];

        public void Add(Exchange exchange)
        {
            _last = exchange;
            _firstSuccess ??= exchange.IsSuccess ? exchange : null;
        }

        /// <summary>Whether it should have another request, on the way to a number of them.</summary>
        public bool Wants(int count)
        {
            if (NoReply is not null || _last is null)
            {
                return NoReply is null;
            }

            var canRepeat = request.IsSafe && !_last.IsStream && _last.Status != (int)HttpStatusCode.TooManyRequests;
            return canRepeat && Milliseconds.Count < (_firstSuccess is null ? MinRequests : count);
        }

        public ScannedEndpoint Describe() =>
            new(request.Method, request.Path)
            {
                Status = (_firstSuccess ?? _last)?.Status,
                Requests = Milliseconds.Count,
                Reached = _firstSuccess is not null,
                NoReply = _last is null ? NoReply ?? Core.Results.NoReply.NotVisited : null,
                MsPerRequest = _last is null
                    ? null
                    : Math.Round(Milliseconds.Order().ElementAt(Milliseconds.Count / 2), 3),
            };
    }
}
