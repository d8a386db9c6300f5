using System.Globalization;

namespace AsyncBench.Core.Probes;

/// <summary>The CPU limit of a process's control group on Linux, as a container's limit sets it.</summary>
/// <param name="Periods">The scheduling periods so far.</param>
/// <param name="Throttled">The periods in which the group used up its quota.</param>
public sealed record CpuQuota(double Cores, long Periods, long Throttled)
{
    /// <summary>The share of throttled periods from which the quota counts as spent.</summary>
    public const double Spent = 0.25;

    /// <summary>Null where the process has no quota, or it cannot be read.</summary>
    public static CpuQuota? Read(int processId) =>
        Groups(processId).Select(ReadGroup).OfType<CpuQuota>().MinBy(quota => quota.Cores);

    public static double? ThrottledShare(CpuQuota? from, CpuQuota? to) =>
        to?.Periods - from?.Periods is > 0 and var periods
            ? (double?)(to?.Throttled - from?.Throttled) / periods
            : null;

    /// <summary>
    /// The process's group and those above it, whose limits hold too. A container sees its own group as the root.
    /// </summary>
    private static IEnumerable<string> Groups(int processId)
    {
        // Each line is ID:CONTROLLERS:PATH. Version 2 of control groups names no controllers.
        foreach (var fields in KernelFile.Lines($"/proc/{processId}/cgroup").Select(line => line.Split(':', 3)))
        {
            if (
                fields is [_, var controllers, var path]
                && (controllers == "" || controllers.Split(',').Contains("cpu"))
            )
            {
                var steps = path.Split('/', StringSplitOptions.RemoveEmptyEntries)
                    .Where(step => step != "..")
                    .ToArray();
                for (var depth = steps.Length; depth >= 0; depth--)
                {
                    yield return $"/proc/{processId}/root/sys/fs/cgroup/{controllers}/{string.Join('/', steps[..depth])}";
                }
            }
        }
    }

    private static CpuQuota? ReadGroup(string group)
    {
        var limit = Words("cpu.max")
            .Concat(Words("cpu.cfs_quota_us"))
            .Concat(Words("cpu.cfs_period_us"))
            .Select(Number)
            .ToList();
        if (limit is not [> 0 and var quota, > 0 and var period])
        {
            return null;
        }

        var statistics = Words("cpu.stat").ToList();
        return new CpuQuota((double)quota / period, After("nr_periods"), After("nr_throttled"));

        IEnumerable<string> Words(string file) =>
            KernelFile.Lines($"{group}/{file}").SelectMany(line => line.Split(' '));

        long After(string key) => Number(statistics.SkipWhile(word => word != key).ElementAtOrDefault(1));
    }

    private static long Number(string? word) =>
        long.TryParse(word, CultureInfo.InvariantCulture, out var number) ? number : 0;
}
