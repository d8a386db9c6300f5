using System.Diagnostics;
using AsyncBench.Common.Hosting;
using AsyncBench.Core.Probes;
using AsyncBench.Diagnostics.Tracing;
using Microsoft.Diagnostics.NETCore.Client;

namespace AsyncBench.Diagnostics.Attaching;

/// <summary>A way in to one .NET process.</summary>
internal sealed class Attachment : IDisposable
{
    private readonly DiagnosticsClientConnector? _port;

    private Attachment(
        DiagnosticsClient client,
        ProcessInfo info,
        bool isLocal,
        DiagnosticsClientConnector? port = null
    ) => (Client, Info, LocalId, _port) = (client, info, isLocal ? info.Id : null, port);

    public DiagnosticsClient Client { get; }

    public ProcessInfo Info { get; }

    /// <summary>The process's id as this process sees it; null for one in another container.</summary>
    public int? LocalId { get; }

    public static Attachment ToProcess(int id, CancellationToken cancellation)
    {
        var client = new DiagnosticsClient(id);
        try
        {
            return new Attachment(client, ProcessInfo.Read(client, cancellation) with { Id = id }, isLocal: true);
        }
        catch (PipeException fault)
        {
            throw UserException.CouldNotMeasure(Processes.ExplainRefusal(id, fault));
        }
    }

    /// <summary>Listens until a process connects that was started with <c>DOTNET_DiagnosticPorts</c>.</summary>
    public static Attachment ToPort(string path, CancellationToken cancellation)
    {
        var port = Listen(path, cancellation);
        try
        {
            // Such a process waits at its start until it is told to go on, whatever else happens here.
            Pipe.Call(_ => Task.Run(port.Instance.ResumeRuntime, CancellationToken.None), CancellationToken.None);
            var info = ProcessInfo.Read(port.Instance, cancellation);
            return new Attachment(port.Instance, info, IsVisible(info), port);
        }
        catch (Exception fault)
        {
            port.DisposeAsync().AsTask().Wait(CancellationToken.None);
            throw fault is PipeException
                ? UserException.CouldNotMeasure($"A process connected to {path}, but then {fault.Message}.")
                : fault;
        }
    }

    /// <summary>Where one of the process's files is found from here: a container has a root of its own.</summary>
    public string Locate(string path) =>
        !File.Exists(path) && OperatingSystem.IsLinux() && LocalId is { } id ? $"/proc/{id}/root{path}" : path;

    public CpuQuota? ReadQuota() => LocalId is { } id ? CpuQuota.Read(id) : null;

    public void Dispose() => _port?.DisposeAsync().AsTask().Wait(Pipe.Deadline);

    private static DiagnosticsClientConnector Listen(string path, CancellationToken cancellation)
    {
        try
        {
            // Listening would replace whatever is there. An empty file may be the socket of an earlier run.
            if (
                !OperatingSystem.IsWindows()
                && !path.Contains(',')
                && new FileInfo(path) is { Exists: true, Length: > 0 } or { Directory.Exists: false }
            )
            {
                throw UserException.BadInput(
                    $"--diagnostic-port '{path}': name a socket to create, in a folder that exists, "
                        + "such as /diag/port.sock."
                );
            }

            // The library reads an absolute path as a URI, and would turn its spaces into %20.
            var address =
                OperatingSystem.IsWindows() || path.Contains(',') ? path : $"./{Path.GetRelativePath(".", path)}";
            return DiagnosticsClientConnector.FromDiagnosticPort(address, cancellation).GetAwaiter().GetResult()
                ?? throw new OperationCanceledException();
        }
        catch (Exception fault)
            when (fault
                    is IOException
                        or System.Net.Sockets.SocketException
                        or ArgumentException
                        or FormatException
                        or UnauthorizedAccessException
            )
        {
            throw UserException.BadInput($"Cannot listen on --diagnostic-port '{path}': {fault.Message}");
        }
    }

    /// <summary>
    /// Whether the id that the process gave names the same process here, as it does outside containers.
    /// </summary>
    private static bool IsVisible(ProcessInfo info) =>
        info.Id != Environment.ProcessId && Processes.Find(info.Id) is { } process && IsSame(process, info);

    private static bool IsSame(Process process, ProcessInfo info)
    {
        using (process)
        {
            return info.CommandLine.Contains(process.ProcessName, StringComparison.OrdinalIgnoreCase);
        }
    }
}
