using System.Net;
using AsyncBench.Common.Hosting;
using AsyncBench.Common.Probing;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Load.Http;
using AsyncBench.Core.Probes;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Running;

/// <summary>
/// Gets ready to load one of WebServer's endpoints: waits for it and what it depends on, finds its probe, and warms its
/// JIT.
/// </summary>
/// <param name="patience">How long to wait for servers that are still starting.</param>
public sealed class WebServerTarget(Uri url, TimeSpan patience, Action<string> tell)
{
    /// <summary>Where WebServer listens unless it is told otherwise.</summary>
    public const string DefaultUrl = "http://127.0.0.1:5000";

    private const int WarmUpRequests = 50;

    private static readonly TimeSpan WarmUpTime = TimeSpan.FromMilliseconds(200);
    private static readonly TimeSpan LongestWarmUpDelay = TimeSpan.FromSeconds(1);
    private static readonly TimeSpan ReplyTimeout = TimeSpan.FromSeconds(30);

    /// <summary>Servers that were started a moment ago need no announcement.</summary>
    private static readonly TimeSpan QuietWait = TimeSpan.FromMilliseconds(500);

    private readonly HashSet<string> _told = [];
    private (IPEndPoint Web, IPEndPoint? Probe)? _found;

    public Target Open(Phase phase, CancellationToken cancellation)
    {
        var (endpoint, started) = (Endpoint.Of(phase), Clock.Now);
        var address = _found?.Web
            ?? Addresses.WaitForListening(
                url,
                () =>
                    KeepWaiting(
                        started,
                        $"WebServer at {url.Authority}",
                        "nothing listens there. Start WebServer, or give its address with --url."
                    ),
                cancellation
            );
        using var server = new WebServerClient(url, address.Address, ReplyTimeout);
        WebServerProbe? probe = null;
        try
        {
            _found ??= (address, FindProbe(server, endpoint, cancellation));
            probe = _found.Value.Probe is { } probeAddress ? new WebServerProbe(probeAddress) : null;
            if (probe is not null && WaitForDependencies(probe, endpoint, started, cancellation) is { } reading)
            {
                var connections = phase.Rate is null ? phase.MaxWorkers : 0;
                var onward =
                    endpoint.WaitsFor is WaitsFor.Database or WaitsFor.Downstream && !endpoint.Blocks ? connections : 0;
                OpenFiles.Require(
                    "WebServer",
                    connections + Math.Min(onward, reading.Database?.PoolSize ?? onward),
                    reading.OpenFileLimit
                );
                WarmUp(server, endpoint, reading, cancellation);
            }

            var request = new Request(
                new RequestSettings { Url = Template.Literal(url.AbsoluteUri) }.To(endpoint.Name)
            );
            var target = new Target
            {
                Load = (request, address),
                Probe = probe,
                Endpoint = endpoint,
                Owned = [probe],
            };
            probe = null;
            return target;
        }
        catch (Exception fault)
            when (fault is HttpRequestException
                || (fault is OperationCanceledException && !cancellation.IsCancellationRequested)
            )
        {
            throw UserException.CouldNotMeasure(
                fault is HttpRequestException { HttpRequestError: HttpRequestError.ConnectionError }
                    ? $"WebServer at {url.Authority} no longer accepts connections. Start it again."
                    : $"The program at {url.Authority} gives no valid HTTP reply. If it is not WebServer, "
                        + "start that on a free --port and pass --url."
            );
        }
        finally
        {
            probe?.Dispose();
        }
    }

    private IPEndPoint? FindProbe(WebServerClient server, Endpoint endpoint, CancellationToken cancellation)
    {
        if (server.FindProbe(cancellation) is { } probe)
        {
            return probe;
        }

        if (
            server.Get("ping", cancellation).Status != HttpStatusCode.OK
            && server.Get(endpoint.Name, cancellation).Status
                is (>= HttpStatusCode.MultipleChoices and < HttpStatusCode.InternalServerError)
                    and var status
        )
        {
            throw UserException.CouldNotMeasure(
                $"The program at {url.Authority} answers /{endpoint.Name} with {(int)status}, "
                    + "so it is not WebServer. Start that on a free --port and pass --url."
            );
        }

        TellOnce($"The server at {url.Authority} has no probe, so its threads and queue show as n/a.");
        return null;
    }

    private ProbeReading? WaitForDependencies(
        WebServerProbe probe,
        Endpoint endpoint,
        TimeSpan started,
        CancellationToken cancellation
    )
    {
        while (true)
        {
            switch (probe.Read())
            {
                case null:
                    TellOnce(
                        $"The probe at {_found?.Probe} does not answer, so threads and queue show as n/a. "
                            + "Fix its port with --probe-port and open it."
                    );
                    return null;
                case { Database: { Problem: { } problem } database } when endpoint.WaitsFor == WaitsFor.Database:
                    KeepWaiting(started, database.Name, problem);
                    break;
                case { DownstreamDelayMs: null } when endpoint.WaitsFor == WaitsFor.Downstream:
                    KeepWaiting(
                        started,
                        "the downstream server",
                        "start a second WebServer, and give the first its URL with --downstream."
                    );
                    break;
                case var reading:
                    return reading;
            }

            cancellation.WaitHandle.WaitOne(50);
            cancellation.ThrowIfCancellationRequested();
        }
    }

    /// <summary>One request at a time, which compiles the code without growing the pool.</summary>
    private static void WarmUp(
        WebServerClient server,
        Endpoint endpoint,
        ProbeReading reading,
        CancellationToken cancellation
    )
    {
        var name =
            PhaseAnalysis.DelayMs(endpoint, reading) > LongestWarmUpDelay.TotalMilliseconds ? "ping" : endpoint.Name;
        var end = Clock.Now + WarmUpTime;
        for (var sent = 0; sent < WarmUpRequests && Clock.Now < end; sent++)
        {
            server.Get(name, cancellation);
        }
    }

    private void KeepWaiting(TimeSpan started, string what, string problem)
    {
        var waited = Clock.Now - started;
        if (waited > patience)
        {
            throw UserException.CouldNotMeasure($"Waited {Duration.Format(patience)} for {what}: {problem}");
        }

        if (waited > QuietWait)
        {
            TellOnce($"Waiting up to {Duration.Format(patience)} for {what}...");
        }
    }

    private void TellOnce(string message)
    {
        if (_told.Add(message))
        {
            tell(message);
        }
    }
}
