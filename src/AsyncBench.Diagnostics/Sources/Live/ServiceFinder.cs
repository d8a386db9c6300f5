using AsyncBench.Common;
using Microsoft.Diagnostics.NETCore.Client;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>
/// Finds the service among the processes that a command starts, such as <c>dotnet run</c> or a script. They all inherit
/// a variable, which tells them from the machine's other processes on every system.
/// </summary>
public sealed class ServiceFinder(TimeProvider time)
{
    public const string Variable = "ASYNCBENCH_STARTED";

    /// <summary>Process start times are coarse, so processes from a little before the command count too.</summary>
    private readonly DateTime _earliestStart = time.GetLocalNow().DateTime.AddSeconds(-2);
    private readonly Dictionary<int, bool> _isService = [];

    /// <summary>The value that the command must get for <see cref="Variable"/>.</summary>
    public string Marker { get; } = Guid.NewGuid().ToString("N");

    /// <summary>The id of the .NET process that the command has started so far, leaving out the SDK's own.</summary>
    /// <param name="port">Where the service listens, to choose among several.</param>
    public int? Find(int? port, CancellationToken cancellation)
    {
        var found = Processes.WithDiagnosticsPort().Distinct().Where(id => IsService(id, cancellation)).ToList();
        if (found.Count == 0)
        {
            return null;
        }

        if (found.Count == 1)
        {
            return found[0];
        }

        var listeners = found.FindAll(id => port is not null && PortOwners.Listens(id, port.Value));
        if (listeners.Count == 1)
        {
            return listeners[0];
        }

        throw UserException.CouldNotMeasure(
            $"The command started {found.Count} .NET processes, and it is not clear which is the service. "
                + "Start it yourself, and use --pid or --process.");
    }

    private bool IsService(int id, CancellationToken cancellation)
    {
        if (_isService.TryGetValue(id, out var known))
        {
            return known;
        }

        using var process = Processes.Find(id);
        if (process is null
            || id == Environment.ProcessId
            || !Processes.IfAccessible(() => process.StartTime > _earliestStart))
        {
            return false;
        }

        try
        {
            var client = new DiagnosticsClient(id);
            var variables = EventPipe.Ask(token => Task.Run(client.GetProcessEnvironment, token), cancellation);
            var isFromCommand = variables.GetValueOrDefault(Variable) == Marker;
            var info = ProcessInfo.Read(client, cancellation);
            if (info.Program == "")
            {
                return false;
            }

            _isService[id] = isFromCommand && !info.IsSdk;
            return _isService[id];
        }
        catch (EventPipeException)
        {
            // It is still starting, or has just ended.
            return false;
        }
    }
}
