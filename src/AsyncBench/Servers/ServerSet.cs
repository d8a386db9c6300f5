using AsyncBench.Common;
using AsyncBench.Common.CommandLine;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Servers;

/// <summary>A cold web server, with a mock database and a downstream server where its phases need them.</summary>
internal sealed class ServerSet(RealDatabase realDatabase, RunLog log) : IDisposable
{
    /// <summary>The servers already listen, so this is only for WebServer's first check of its dependencies.</summary>
    private static readonly TimeSpan ReadyTimeout = TimeSpan.FromSeconds(5);

    /// <summary>The newest is on top, so that a server is stopped before those that it calls.</summary>
    private readonly Stack<ServerProcess> _processes = new();
    private WebServerTarget? _webServer;

    /// <param name="phases">They all have the same server settings.</param>
    public void Start(IReadOnlyList<Phase> phases, CancellationToken cancellation)
    {
        var settings = phases[0].Server ?? new ServerSettings();
        var needs = phases.Select(phase => Endpoint.Of(phase).WaitsFor).ToHashSet();
        string[] delay = ["--delay", Duration.Format(settings.Delay ?? ServerDefaults.Delay)];
        List<string> arguments = [.. delay];
        if (!needs.Contains(WaitsFor.Database))
        {
            arguments.Add("--no-db");
        }
        else if (realDatabase == RealDatabase.None)
        {
            var database = ServerProcess.Start("DbServer", delay);
            arguments.AddRange("--db", TrackAndWaitForAddress(database));
        }

        if (needs.Contains(WaitsFor.Downstream))
        {
            var downstream = ServerProcess.Start("WebServer", [.. delay, "--no-db"]);
            arguments.AddRange("--downstream", $"http://{TrackAndWaitForAddress(downstream)}");
        }

        if (settings.MinThreads is { } minThreads)
        {
            arguments.AddRange("--min-threads", $"{minThreads}");
        }

        if (settings.DbPoolSize is { } poolSize)
        {
            arguments.AddRange("--db-pool-size", $"{poolSize}");
        }

        var webServer = ServerProcess.Start("WebServer", arguments, settings, realDatabase);
        var url = new Uri($"http://{TrackAndWaitForAddress(webServer)}");
        _webServer = new WebServerTarget(url, ReadyTimeout, log);

        string TrackAndWaitForAddress(ServerProcess process)
        {
            _processes.Push(process);
            return process.WaitForAddress(cancellation);
        }
    }

    public Target Open(Phase phase, CancellationToken cancellation)
    {
        var webServer = _webServer ?? throw new InvalidOperationException("The servers have not been started.");
        return webServer.Open(phase, cancellation) with { Fault = FindFault };
    }

    public void Dispose()
    {
        while (_processes.TryPop(out var process))
        {
            process.Dispose();
        }
    }

    private string? FindFault() =>
        _processes.Select(process => process.Fault).FirstOrDefault(fault => fault is not null);
}
