using System.Diagnostics;
using System.Runtime.InteropServices;

namespace AsyncBench.Servers;

/// <summary>The programs that come with the tool.</summary>
internal static class OwnProgram
{
    /// <summary>
    /// How to start one: by the dotnet host that runs this process or, in a self-contained build, by its own app host.
    /// </summary>
    /// <param name="runtimeConfig">A file to use instead of the program's own runtimeconfig.json.</param>
    public static ProcessStartInfo StartInfo(string name, IEnumerable<string> arguments, string? runtimeConfig = null)
    {
        var (program, extension) = (PathOf(name), OperatingSystem.IsWindows() ? ".exe" : "");
        var runtime = RuntimeEnvironment.GetRuntimeDirectory();
        var isSelfContained =
            Path.TrimEndingDirectorySeparator(runtime) == Path.TrimEndingDirectorySeparator(AppContext.BaseDirectory);
        if (isSelfContained && runtimeConfig is not null)
        {
            throw Common.Hosting.UserException.BadInput(
                "A self-contained build cannot apply runtimeOptions. Run this scenario with the .NET tool."
            );
        }

        // The runtime is in shared/Microsoft.NETCore.App/VERSION below the host's folder.
        string[] options = runtimeConfig is null ? [] : ["--runtimeconfig", runtimeConfig];
        var start = isSelfContained
            ? new ProcessStartInfo(program + extension, arguments)
            : new ProcessStartInfo(
                Path.GetFullPath($"../../../dotnet{extension}", runtime),
                ["exec", .. options, $"{program}.dll", .. arguments]
            );
        (start.RedirectStandardInput, start.RedirectStandardOutput, start.RedirectStandardError) = (true, true, true);
        return start;
    }

    public static string PathOf(string file) => Path.Combine(AppContext.BaseDirectory, file);
}
