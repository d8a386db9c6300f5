using System.Runtime.InteropServices;

namespace AsyncBench.Common.Hosting;

/// <summary>
/// The limit on file descriptors, of which each connection takes one. Past it the runtime cannot even load an assembly.
/// </summary>
public static partial class OpenFiles
{
    /// <summary>
    /// What a program needs besides its connections. Each loaded assembly holds two; WebServer idles at about 190.
    /// </summary>
    public const int Reserve = 256;

    public const string Advice = "Raise the limit with 'ulimit -n', or use fewer workers.";

    /// <summary>
    /// This process's limit, which the runtime has already raised as far as it may. Windows has none.
    /// </summary>
    public static int? Limit =>
        !OperatingSystem.IsWindows() && getrlimit(OperatingSystem.IsLinux() ? 7 : 8, out var limits) == 0
            ? (int)Math.Min(limits.Current, int.MaxValue)
            : null;

    public static void Require(string program, int connections, int? limit)
    {
        if (connections + Reserve > limit)
        {
            throw UserException.CouldNotMeasure(
                $"{program} needs {connections + Reserve} file descriptors and may open only {limit}. {Advice}"
            );
        }
    }

    [LibraryImport("libc")]
    private static partial int getrlimit(int resource, out Limits limits);

    private readonly record struct Limits(nuint Current, nuint Maximum);
}
