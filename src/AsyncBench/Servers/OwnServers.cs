using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Servers;

/// <summary>Gives each phase fresh servers, or all phases the same ones where the scenario keeps its server.</summary>
internal sealed class OwnServers(Scenario scenario, string? postgres, Action<string> tell) : IDisposable
{
    public const string PostgresVariable = "ASYNCBENCH_POSTGRES";

    private ServerSet? _current;

    public Target Open(Phase phase, CancellationToken cancellation)
    {
        // Each repeat of a scenario that keeps its server starts cold too.
        if (!scenario.KeepServer || phase == scenario.Phases[0])
        {
            Dispose();
        }

        var servers = _current ??= new ServerSet(
            scenario.KeepServer ? scenario.Phases : [phase],
            postgres,
            tell,
            cancellation
        );
        var target = servers.Open(phase, cancellation);
        if (scenario.KeepServer)
        {
            return target;
        }

        _current = null;
        return target with { Owned = [.. target.Owned, servers] };
    }

    public void Dispose()
    {
        _current?.Dispose();
        _current = null;
    }
}
