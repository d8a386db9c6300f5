using System.ComponentModel;
using System.Diagnostics;
using AsyncBench.Common;
using AsyncBench.Common.Probing;
using Microsoft.Diagnostics.NETCore.Client;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>Finds processes on this machine.</summary>
public static class Processes
{
    private static readonly string[] Hosts = ["dotnet", "w3wp", "iisexpress"];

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

    /// <summary>The one process that has this name, or runs this assembly as in <c>dotnet Shop.dll</c>.</summary>
    public static int FindByName(string name)
    {
        if (Path.GetExtension(name).ToUpperInvariant() is ".EXE" or ".DLL")
        {
            name = name[..^4];
        }

        // A process that has ended is listed until its parent has noticed, but has no memory.
        var matches = Process.GetProcesses()
            .Where(process => process.Id != Environment.ProcessId && IfAccessible(() => HasName(process, name)))
            .Where(process => IfAccessible(() => process.WorkingSet64) > 0)
            .Select(process => process.Id)
            .Order()
            .ToList();
        return matches switch
        {
            [var only] => only,
            [] => throw UserException.CouldNotMeasure(
                $"No process is named '{name}'. Give the name of its program or its main .dll, or use --pid."),
            _ => throw UserException.BadInput(
                $"{matches.Count} processes are named '{name}': {string.Join(", ", matches)}. Choose one with --pid."),
        };
    }

    /// <summary>Null or false where the process has gone, or is not ours to look at.</summary>
    public static T? IfAccessible<T>(Func<T> read)
    {
        try
        {
            return read();
        }
        catch (Exception fault) when (fault is Win32Exception or InvalidOperationException || FileErrors.Matches(fault))
        {
            return default;
        }
    }

    internal static List<int> WithDiagnosticsPort() =>
        IfAccessible(() => DiagnosticsClient.GetPublishedProcesses().ToList()) ?? [];

    internal static List<string> ModuleNames(Process process) =>
        process.Modules
            .Cast<ProcessModule>()
            .Select(module => Path.GetFileNameWithoutExtension(module.ModuleName))
            .ToList();

    /// <param name="mainAssembly">Asked only of a program that runs other people's assemblies.</param>
    internal static bool HasName(string name, string program, Func<string?> mainAssembly)
    {
        var comparer = StringComparer.OrdinalIgnoreCase;
        return comparer.Equals(program, name)
            || (Hosts.Contains(program, comparer) && comparer.Equals(mainAssembly(), name));
    }

    /// <summary>Under IIS no command line names the assembly, and macOS does not list it among the modules.</summary>
    internal static string? AskForMainAssembly(int id)
    {
        try
        {
            var canAnswer = WithDiagnosticsPort().Contains(id);
            return canAnswer ? ProcessInfo.Read(new DiagnosticsClient(id), CancellationToken.None).Program : null;
        }
        catch (EventPipeException)
        {
            return null;
        }
    }

    private static bool HasName(Process process, string name) =>
        HasName(
            name,
            process.ProcessName,
            () => OperatingSystem.IsLinux() ? MainAssemblyOnLinux(process) : AskForMainAssembly(process.Id));

    private static string? MainAssemblyOnLinux(Process process)
    {
        var arguments = string.Concat(KernelFile.Lines($"/proc/{process.Id}/cmdline")).Split('\0');
        var assemblies = arguments.Where(argument => argument.EndsWith(".dll", StringComparison.Ordinal));
        return Path.GetFileNameWithoutExtension(assemblies.FirstOrDefault());
    }
}
