using System.Collections.Concurrent;
using System.ComponentModel;
using System.Diagnostics;
using System.Text.RegularExpressions;
using AsyncBench.Common.Hosting;
using AsyncBench.Diagnostics.Tracing;
using Microsoft.Diagnostics.NETCore.Client;

namespace AsyncBench.Diagnostics.Attaching;

/// <summary>
/// The user's command, started by this process and ended with it. The service may be a descendant, as behind <c>dotnet
/// run</c>.
/// </summary>
internal sealed partial class StartedService : IDisposable
{
    /// <summary>
    /// Descendants inherit this variable, which tells them from the machine's other processes on every system.
    /// </summary>
    private const string Marker = "ASYNCBENCH_STARTED";

    private const int LinesKept = 15;

    private readonly string _token = Guid.NewGuid().ToString("N");
    private readonly DateTime _started = DateTime.Now;
    private readonly ConcurrentQueue<string> _lastLines = new();
    private readonly Dictionary<int, bool> _isService = [];
    private readonly List<Guard> _guards = [];
    private readonly Process _process;

    public StartedService(IReadOnlyList<string> command, int? cores, int? minThreads)
    {
        // The output is read and dropped: a service that logs each request would bury the run's own lines.
        var start = new ProcessStartInfo(command[0], command.Skip(1))
        {
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        };
        start.Environment[Marker] = _token;
        if (cores is not null)
        {
            start.Environment["DOTNET_PROCESSOR_COUNT"] = $"{cores}";
        }

        if (minThreads is not null)
        {
            start.Environment["DOTNET_ThreadPool_ForceMinWorkerThreads"] = $"{minThreads:X}";
        }

        try
        {
            _process = Process.Start(start)!;
        }
        catch (Exception fault) when (fault is Win32Exception or InvalidOperationException)
        {
            throw UserException.BadInput(
                $"Cannot start '{command[0]}': "
                    + $"{(fault is Win32Exception error ? new Win32Exception(error.NativeErrorCode) : fault).Message}."
            );
        }

        _guards.Add(new Guard(_process.Id));
        Array.ForEach([_process.StandardOutput, _process.StandardError], output =>
            new Thread(() => Drain(output)) { IsBackground = true }.Start()
        );
    }

    /// <summary>The exit code, once the command has ended.</summary>
    public int? ExitCode => _process.HasExited ? _process.ExitCode : null;

    /// <summary>The end of the command's output. It may hold secrets, so it is shown but never saved.</summary>
    public IEnumerable<string> LastLines => _lastLines;

    /// <summary>The .NET process that the command has started so far, leaving out the SDK's own.</summary>
    /// <param name="port">Where the service listens, to choose among several.</param>
    public int? FindService(int? port, CancellationToken cancellation)
    {
        var found = Processes.WithDiagnostics().Where(id => IsService(id, cancellation)).ToList();
        found =
            found.Count > 1
            && port is { } listening
            && found.FindAll(id => Processes.ListensOn(id, listening)) is [var listener]
                ? [listener]
                : found;
        if (found.Count > 1)
        {
            throw UserException.CouldNotMeasure(
                $"The command started {found.Count} .NET processes, and it is not clear which is the service. "
                    + "Start it yourself, and use --pid or --process."
            );
        }

        _guards.AddRange(found.Where(id => id != _process.Id).Select(id => new Guard(id)));
        return found is [var only] ? only : null;
    }

    public void Dispose()
    {
        _guards.ForEach(guard => guard.Dispose());
        _process.Dispose();
    }

    private bool IsService(int id, CancellationToken cancellation)
    {
        // Start times are coarse. Processes that are clearly older are not even asked.
        using var process = Processes.Find(id);
        if (
            process is null
            || id == Environment.ProcessId
            || !Processes.Try(() => process.StartTime > _started.AddSeconds(-2))
        )
        {
            return false;
        }

        try
        {
            var client = new DiagnosticsClient(id);
            return _isService.TryGetValue(id, out var known)
                ? known
                : _isService[id] =
                    Pipe.Call(_ => Task.Run(client.GetProcessEnvironment, cancellation), cancellation)
                        .GetValueOrDefault(Marker) == _token
                    && !SdkProgram().IsMatch(ProcessInfo.Read(client, cancellation).CommandLine);
        }
        catch (PipeException)
        {
            return false;
        }
    }

    private void Drain(StreamReader output)
    {
        while (output.ReadLine() is { } line)
        {
            _lastLines.Enqueue(line);
            _ = _lastLines.Count > LinesKept && _lastLines.TryDequeue(out _);
        }
    }

    // The dotnet command itself, MSBuild and the compilers run from the SDK's folder.
    [GeneratedRegex(@"[\\/]sdk[\\/]\d+\.\d+\.\d+[^\\/]*[\\/]")]
    private static partial Regex SdkProgram();
}
