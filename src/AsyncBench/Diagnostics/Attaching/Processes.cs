using System.ComponentModel;
using System.Diagnostics;
using AsyncBench.Common.Hosting;
using AsyncBench.Core.Probes;
using AsyncBench.Diagnostics.Tracing;
using Microsoft.Diagnostics.NETCore.Client;

namespace AsyncBench.Diagnostics.Attaching;

/// <summary>Finds processes on this machine, and says why one cannot be attached to.</summary>
internal static class Processes
{
    public static Process? Find(int id)
    {
        try
        {
            return Process.GetProcessById(id);
        }
        catch (Exception fault) when (fault is ArgumentException or InvalidOperationException)
        {
            return null;
        }
    }

    /// <summary>The one process with this name, or that runs this assembly as in <c>dotnet Shop.dll</c>.</summary>
    public static int Named(string name)
    {
        name =
            name.EndsWith(".exe", StringComparison.OrdinalIgnoreCase)
            || name.EndsWith(".dll", StringComparison.OrdinalIgnoreCase)
                ? name[..^4]
                : name;
        var matches = Process
            .GetProcesses()
            .Where(process => process.Id != Environment.ProcessId)
            .Where(process =>
                Try(() =>
                    IsName(process.ProcessName) || (process.ProcessName == "dotnet" && Assemblies(process).Any(IsName))
                )
            )
            .Select(process => process.Id)
            .ToList();
        return matches switch
        {
            [var only] => only,
            [] => throw UserException.CouldNotMeasure(
                $"No process is named '{name}'. Give the name of its program or its main .dll, or use --pid."
            ),
            _ => throw UserException.BadInput(
                $"{matches.Count} processes are named '{name}': {string.Join(", ", matches.Order())}. "
                    + "Choose one with --pid."
            ),
        };

        bool IsName(string candidate) => candidate.Equals(name, StringComparison.OrdinalIgnoreCase);
    }

    /// <summary>The processes that have a diagnostics port.</summary>
    public static HashSet<int> WithDiagnostics() =>
        Try(() => DiagnosticsClient.GetPublishedProcesses().ToHashSet()) ?? [];

    public static string ExplainRefusal(int id, PipeException fault)
    {
        using var process = Find(id);
        if (process is null)
        {
            return $"There is no process {id}.";
        }

        var modules = Try(() => Modules(process).ToList());
        var name = $"Process {id} ({Try(() => process.ProcessName)})";

        // On Windows, connecting to a pipe that is not there times out too.
        return fault.IsTimeout && WithDiagnostics().Contains(id)
                ? $"{name} does not answer on its diagnostics port. Is it frozen, or stopped in a debugger?"
            : modules is null || (!Environment.IsPrivilegedProcess && UserOf(id) != UserOf(Environment.ProcessId))
                ? $"{name} belongs to another user, or runs elevated. Run asyncbench as the same user."
            : modules.Contains("clr") ? $"{name} runs on .NET Framework. Diagnosis needs .NET 8 or later."
            : modules.Contains("coreclr") || modules.Contains("libcoreclr")
                ? $"{name} has diagnostics turned off. Start it without DOTNET_EnableDiagnostics=0, "
                    + "and with the same TMPDIR as asyncbench."
            : $"{name} is not a .NET process, or is a single-file or native AOT build with diagnostics turned off.";
    }

    /// <summary>Null or false where the process has gone, or is not ours to look at.</summary>
    public static T? Try<T>(Func<T> read)
    {
        try
        {
            return read();
        }
        catch (Exception fault)
            when (fault is Win32Exception or InvalidOperationException or IOException or UnauthorizedAccessException)
        {
            return default;
        }
    }

    /// <summary>Whether the process listens on a TCP port. Only Linux tells.</summary>
    public static bool ListensOn(int id, int port)
    {
        // Each line has: number, local address:port in hex, remote address, state (0A is listening), ..., and the inode
        // as the tenth.
        var sockets = KernelFile
            .Lines($"/proc/{id}/net/tcp")
            .Concat(KernelFile.Lines($"/proc/{id}/net/tcp6"))
            .Select(line => line.Split(' ', StringSplitOptions.RemoveEmptyEntries))
            .Where(fields => fields[3] == "0A" && fields[1].EndsWith($":{port:X4}", StringComparison.Ordinal))
            .Select(fields => $"socket:[{fields[9]}]")
            .ToHashSet();
        return sockets.Count > 0
            && Try(() =>
                new DirectoryInfo($"/proc/{id}/fd")
                    .EnumerateFileSystemInfos()
                    .Any(file => sockets.Contains(file.LinkTarget ?? ""))
            );
    }

    private static IEnumerable<string> Assemblies(Process process) =>
        OperatingSystem.IsLinux()
            ? string.Concat(KernelFile.Lines($"/proc/{process.Id}/cmdline"))
                .Split('\0')
                .Where(word => word.EndsWith(".dll", StringComparison.Ordinal))
                .Take(1)
                .Select(word => Path.GetFileNameWithoutExtension(word))
            : Modules(process);

    private static IEnumerable<string> Modules(Process process) =>
        process.Modules.Cast<ProcessModule>().Select(module => Path.GetFileNameWithoutExtension(module.ModuleName));

    private static string? UserOf(int id) =>
        Array.Find(KernelFile.Lines($"/proc/{id}/status"), line => line.StartsWith("Uid:", StringComparison.Ordinal));
}
