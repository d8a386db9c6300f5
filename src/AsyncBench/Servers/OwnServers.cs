using AsyncBench.Common.CommandLine;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Servers;

/// <summary>Gives each phase fresh servers, or all phases the same ones where the scenario keeps its server.</summary>
internal sealed class OwnServers(Scenario scenario, RealDatabase database, RunLog log) : IDisposable
{
    private ServerSet? _kept;

    public Target Open(Phase phase, CancellationToken cancellation) =>
        scenario.KeepServer ? OpenKept(phase, cancellation) : OpenFresh(phase, cancellation);

    public void Dispose() => _kept?.Dispose();

    private Target OpenKept(Phase phase, CancellationToken cancellation)
    {
        // Each repeat starts cold too.
        if (_kept is null || phase == scenario.Phases[0])
        {
            _kept?.Dispose();
            _kept = new ServerSet(database, log);
            _kept.Start(scenario.Phases, cancellation);
        }

        return _kept.Open(phase, cancellation);
    }

    private Target OpenFresh(Phase phase, CancellationToken cancellation)
    {
        var servers = new ServerSet(database, log);
        try
        {
            servers.Start([phase], cancellation);
            var target = servers.Open(phase, cancellation);
            return target with { Owned = [.. target.Owned, servers] };
        }
        catch
        {
            servers.Dispose();
            throw;
        }
    }
}
