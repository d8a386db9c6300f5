using AsyncBench.Common.Hosting;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Servers;

/// <summary>
/// A web server with a cold pool, and whichever of a mock database and a downstream server its phases need.
/// </summary>
internal sealed class ServerSet : IDisposable
{
    private static readonly TimeSpan Patience = TimeSpan.FromSeconds(5);

    private readonly List<ServerProcess> _processes = [];
    private readonly WebServerTarget _target;

    /// <param name="phases">They all have the same server settings.</param>
    public ServerSet(IReadOnlyList<Phase> phases, string? postgres, Action<string> tell, CancellationToken cancellation)
    {
        var settings = phases[0].Server ?? new ServerSettings();
        var needs = phases.Select(phase => Endpoint.Of(phase).WaitsFor).ToHashSet();
        string[] delay = ["--delay", Duration.Format(settings.Delay ?? ServerFlags.DefaultDelay)];
        postgres = needs.Contains(WaitsFor.Database) ? postgres : null;
        try
        {
            List<string> arguments = [.. delay];
            arguments.AddRange(
                needs.Contains(WaitsFor.Database) && postgres is null
                    ? ["--db", Start(new("DbServer", delay))]
                    : ["--no-db"]
            );
            arguments.AddRange(
                needs.Contains(WaitsFor.Downstream)
                    ? ["--downstream", $"http://{Start(new("WebServer", [.. delay, "--no-db"]))}"]
                    : []
            );
            arguments.AddRange(settings.MinThreads is { } minimum ? ["--min-threads", $"{minimum}"] : []);
            arguments.AddRange(settings.DbPoolSize is { } poolSize ? ["--db-pool-size", $"{poolSize}"] : []);
            _target = new WebServerTarget(
                new Uri($"http://{Start(new("WebServer", arguments, settings, postgres))}"),
                Patience,
                tell
            );
        }
        catch
        {
            Dispose();
            throw;
        }

        string Start(ServerProcess process)
        {
            _processes.Add(process);
            return process.WaitForAddress(cancellation);
        }
    }

    public Target Open(Phase phase, CancellationToken cancellation) =>
        _target.Open(phase, cancellation) with
        {
            Fault = () => _processes.Select(process => process.Fault).FirstOrDefault(fault => fault is not null),
        };

    public void Dispose()
    {
        _processes.Reverse();
        _processes.ForEach(process => process.Dispose());
        _processes.Clear();
    }
}
