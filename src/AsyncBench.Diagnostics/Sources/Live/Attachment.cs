using System.Net.Sockets;
using AsyncBench.Common;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Probes;
using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Sources.Events;
using AsyncBench.Diagnostics.Sources.Symbols;
using Microsoft.Diagnostics.NETCore.Client;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>A connection to the diagnostics port of one .NET process.</summary>
public sealed class Attachment : IDisposable
{
    private static readonly TimeSpan StartUpTime = TimeSpan.FromSeconds(2);

    private readonly DiagnosticsClientConnector? _listener;
    private readonly string? _program;

    private Attachment(DiagnosticsClient client, ProcessInfo info, int? localId, DiagnosticsClientConnector? listener)
    {
        Client = client;
        Info = info;
        LocalId = localId;
        _listener = listener;
        _program = localId is { } id ? ProgramOf(id) : null;
    }

    /// <summary>Its id here or, in another container, the one that it has for itself.</summary>
    public int ProcessId => LocalId ?? Info.Id;

    internal ProcessInfo Info { get; }

    internal DiagnosticsClient Client { get; }

    internal StackReader Stacks { get; } = new();

    /// <summary>The process's id as this process sees it; null for one in another container.</summary>
    internal int? LocalId { get; }

    public static Attachment ToProcess(int id, CancellationToken cancellation)
    {
        try
        {
            // The first call shows whether the process can be attached to at all.
            var client = EventPipe.Connect(id, cancellation);
            return new Attachment(client, ProcessInfo.Read(client, cancellation), id, listener: null);
        }
        catch (EventPipeException fault)
        {
            throw UserException.CouldNotMeasure(AttachFailure.Explain(id, fault));
        }
    }

    /// <summary>Listens until a process connects that was started with <c>DOTNET_DiagnosticPorts</c>.</summary>
    public static Attachment ToPort(string path, CancellationToken cancellation)
    {
        var listener = Listen(path, cancellation);
        Attachment? attachment = null;
        try
        {
            // Such a process waits at its start until it is told to go on, so not even Ctrl+C may cancel this call.
            var client = listener.Instance;
            var never = CancellationToken.None;
            EventPipe.Call(_ => Task.Run(client.ResumeRuntime, never), EventPipe.Timeout, never);
            var info = ProcessInfo.Read(client, cancellation);
            attachment = new Attachment(client, info, IsVisible(info) ? info.Id : null, listener);
            return attachment;
        }
        catch (EventPipeException fault)
        {
            throw UserException.CouldNotMeasure($"A process connected to {path}, but then {fault.Message}.");
        }
        finally
        {
            if (attachment is null)
            {
                Close(listener);
            }
        }
    }

    /// <summary>
    /// Turning counters on while the runtime sets up its event sources can deadlock the process (dotnet/runtime issues
    /// 105682 and 119014). One whose age is not known is taken to be new.
    /// </summary>
    public void WaitUntilPastStartUp(TimeProvider time, CancellationToken cancellation)
    {
        using var process = LocalId is { } id && _listener is null ? Processes.Find(id) : null;
        var age = Processes.IfAccessible(() => time.GetLocalNow().DateTime - process?.StartTime) ?? TimeSpan.Zero;
        if (age < StartUpTime)
        {
            cancellation.WaitHandle.WaitOne(Duration.Min(StartUpTime - age, StartUpTime));
        }
    }

    public void Dispose() => Close(_listener);

    /// <summary>Starts a trace without which nothing can be recorded.</summary>
    internal T Watch<T>(Func<T> start)
    {
        try
        {
            return start();
        }
        catch (EventPipeException fault)
        {
            throw UserException.CouldNotMeasure($"Cannot watch process {ProcessId}: {fault.Message}.");
        }
    }

    internal WatchedProcess Describe() =>
        new(ProcessId, Info.Program == "" ? null : Info.Program, Runtime: null, Cores: null, CpuQuota: null);

    internal ProcessFiles Files() => new(LocalPath, _program);

    internal CpuQuota? ReadQuota() => LocalId is { } id ? CpuQuota.Read(id) : null;

    /// <summary>Where one of the process's files is found from here: a container has a root of its own.</summary>
    private string LocalPath(string path) =>
        OperatingSystem.IsLinux() && LocalId is { } id && !File.Exists(path) ? $"/proc/{id}/root{path}" : path;

    private static string? ProgramOf(int id)
    {
        using var process = Processes.Find(id);
        return Processes.IfAccessible(() => process?.MainModule?.FileName);
    }

    private static void Close(DiagnosticsClientConnector? listener) =>
        listener?.DisposeAsync().AsTask().Wait(EventPipe.Timeout);

    private static DiagnosticsClientConnector Listen(string path, CancellationToken cancellation)
    {
        try
        {
            // On Windows it is a pipe's name, and with a comma it has options of the library's own.
            var isSocketFile = !OperatingSystem.IsWindows() && !path.Contains(',');
            var address = isSocketFile ? SocketFilePath(path) : path;
            var connecting = DiagnosticsClientConnector.FromDiagnosticPort(address, cancellation);
            return connecting.GetAwaiter().GetResult() ?? throw new OperationCanceledException();
        }
        catch (Exception fault) when (fault is SocketException or FormatException || FileErrors.Matches(fault))
        {
            throw UserException.BadInput($"Cannot listen on --diagnostic-port '{path}': {fault.Message}");
        }
    }

    private static string SocketFilePath(string path)
    {
        // Listening would replace whatever is there. An empty file may be the socket of an earlier run.
        if (new FileInfo(path) is { Exists: true, Length: > 0 } or { Directory.Exists: false })
        {
            throw UserException.BadInput(
                $"--diagnostic-port '{path}': name a socket to create, in a folder that exists, "
                    + "such as /diag/port.sock.");
        }

        // The library reads an absolute path as a URI, and would turn its spaces into %20.
        return $"./{Path.GetRelativePath(".", path)}";
    }

    /// <summary>Whether the id that the process gave names the same process here, as outside containers.</summary>
    private static bool IsVisible(ProcessInfo info)
    {
        using var process = Processes.Find(info.Id);
        return process is not null
            && info.Id != Environment.ProcessId
            && info.CommandLine.Contains(process.ProcessName, StringComparison.OrdinalIgnoreCase);
    }
}
