using System.Globalization;
using System.Runtime.InteropServices;

namespace AsyncBench.Core.Probes;

/// <summary>
/// The running totals of this machine's CPU time, in the system's own unit. They can be read on Linux and Windows.
/// </summary>
public readonly partial record struct MachineCpu(long Idle, long Total)
{
    public static MachineCpu? Read()
    {
        if (OperatingSystem.IsWindows())
        {
            // The kernel's time includes the idle time.
            return GetSystemTimes(out var idle, out var kernel, out var user)
                ? new MachineCpu(idle, kernel + user)
                : null;
        }

        // cpu user nice system idle iowait irq softirq steal
        return
            KernelFile.Lines("/proc/stat").FirstOrDefault()?.Split(' ', StringSplitOptions.RemoveEmptyEntries)
                is ["cpu", .. { Length: >= 8 } fields]
            && Array.ConvertAll(fields[..8], field => long.Parse(field, CultureInfo.InvariantCulture)) is var ticks
            ? new MachineCpu(ticks[3] + ticks[4], ticks.Sum())
            : null;
    }

    /// <summary>The busy share of all cores between two readings; null when they are too close to tell.</summary>
    public static double? BusyShare(MachineCpu? from, MachineCpu? to) =>
        to?.Total - from?.Total is > 10 and var total ? 1 - ((double?)(to?.Idle - from?.Idle) / total) : null;

    [LibraryImport("kernel32")]
    [return: MarshalAs(UnmanagedType.Bool)]
    private static partial bool GetSystemTimes(out long idle, out long kernel, out long user);
}
