using System.Reflection.PortableExecutable;
using System.Runtime.InteropServices;
using Microsoft.Diagnostics.Runtime;

namespace AsyncBench.Diagnostics.Sources.Files;

/// <summary>
/// Finds the DAC: the library that reads one build of the runtime's memory. It is code, so it is only ever taken from a
/// runtime that is installed here, and never from a path that a dump names.
/// </summary>
internal static class InstalledRuntimes
{
    /// <summary>A library's build id is among its headers.</summary>
    private const int HeaderBytes = 8192;

    /// <summary>Null if the dump's build of the runtime is not installed.</summary>
    public static string? FindDac(ClrInfo runtime)
    {
        var isNetFramework = runtime.Flavor == ClrFlavor.Desktop;
        var folder = (isNetFramework ? NetFrameworkFolders() : NetFolders())
            .FirstOrDefault(
                each => IsSameBuild(runtime, Path.Combine(each, LibraryName(isNetFramework ? "clr" : "coreclr"))));
        return folder is null
            ? null
            : Path.Combine(folder, LibraryName(isNetFramework ? "mscordacwks" : "mscordaccore"));
    }

    private static string LibraryName(string name)
    {
        if (OperatingSystem.IsWindows())
        {
            return $"{name}.dll";
        }

        return OperatingSystem.IsLinux() ? $"lib{name}.so" : $"lib{name}.dylib";
    }

    private static IEnumerable<string> NetFrameworkFolders()
    {
        var windows = Environment.GetFolderPath(Environment.SpecialFolder.Windows);
        var framework = Environment.Is64BitProcess ? "Framework64" : "Framework";
        return windows == "" ? [] : [Path.Combine(windows, "Microsoft.NET", framework, "v4.0.30319")];
    }

    /// <summary>This process's own runtime, the others beside it, and those under DOTNET_ROOT.</summary>
    private static IEnumerable<string> NetFolders()
    {
        const string Runtimes = "shared/Microsoft.NETCore.App";
        var own = RuntimeEnvironment.GetRuntimeDirectory();
        string?[] roots = [Path.GetFullPath("../../..", own), Environment.GetEnvironmentVariable("DOTNET_ROOT")];
        return roots
            .Where(root => !string.IsNullOrEmpty(root))
            .Select(root => Path.Combine(root!, Runtimes))
            .Where(Directory.Exists)
            .SelectMany(Directory.GetDirectories)
            .Prepend(own);
    }

    private static bool IsSameBuild(ClrInfo runtime, string library)
    {
        if (!File.Exists(library))
        {
            return false;
        }

        using var file = File.OpenRead(library);
        if (OperatingSystem.IsWindows())
        {
            var headers = new PEHeaders(file);
            return headers.CoffHeader.TimeDateStamp == runtime.IndexTimeStamp
                && headers.PEHeader?.SizeOfImage == runtime.IndexFileSize;
        }

        var start = new byte[HeaderBytes];
        file.ReadAtLeast(start, start.Length, throwOnEndOfStream: false);
        return runtime.BuildId is { IsDefault: false, Length: >= 16 } id && start.AsSpan().IndexOf(id.AsSpan()) >= 0;
    }
}
