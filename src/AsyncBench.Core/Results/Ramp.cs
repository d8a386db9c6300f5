using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Results;

/// <summary>The ideal throughput of a phase, and how the samples stand against it.</summary>
public static class Ramp
{
    /// <summary>The share of the ideal that counts as reaching it.</summary>
    public const double Reached = 0.8;

    /// <summary>The machine's CPU use from which it counts as full.</summary>
    public const double FullCpu = 0.9;

    /// <summary>
    /// The share of the ideal below which a phase has relapsed. It is well below <see cref="Reached"/>, or noise would
    /// count.
    /// </summary>
    private const double Relapsed = 0.5;

    /// <summary>
    /// A relapse is judged over at least this many expected requests, since random arrivals come in lulls too.
    /// </summary>
    private const double FewestForRelapse = 50;

    /// <summary>Samples are cut by a clock that wakes a little early or late.</summary>
    private const double Jitter = 0.05;

    public static double? Ideal(Phase phase, double? delayMs, int? poolSize)
    {
        var (delay, think) = (delayMs / 1000, phase.Think?.Mean.TotalSeconds ?? 0);

        // Workers that leave after their loops send no more than the spawn rate lets them, however fast the server is.
        var caps = new[] { poolSize / delay, phase.SpawnRate * phase.Loops };
        return phase.Rate ?? (delay + think is > 0 and { } cycle ? caps.Append(phase.MaxWorkers / cycle).Min() : null);
    }

    /// <summary>
    /// The shortest time over which throughput is judged: workers that start together also finish together.
    /// </summary>
    public static double Window(double? delayMs) => Math.Max(1, 2 * (delayMs ?? 0) / 1000);

    /// <summary>A backlog that pours out as the load winds down is no sign of speed, and does not count.</summary>
    public static double? SecondsToIdeal(IReadOnlyList<Sample> samples, double ideal, double? delayMs) =>
        Throughput(samples, Window(delayMs))
            .Where(window => !window.End.Draining || window.End.P50Ms <= 2 * delayMs)
            .FirstOrDefault(window => window.Rate >= Reached * ideal)
            .End?.Seconds;

    /// <summary>The moments at which throughput, having reached the ideal, fell to under half of it.</summary>
    public static List<double> Relapses(IReadOnlyList<Sample> samples, double ideal, double? delayMs)
    {
        List<double> relapses = [];
        var level = false;
        foreach (
            var (end, rate) in Throughput(samples, Math.Max(2 * Window(delayMs), FewestForRelapse / ideal))
                .Where(window => !window.End.Draining)
        )
        {
            if (level && rate < Relapsed * ideal)
            {
                relapses.Add(end.Seconds);
            }

            level = rate >= (level ? Relapsed : Reached) * ideal;
        }

        return relapses;
    }

    /// <summary>The time in which work waited for threads that were held rather than running.</summary>
    public static double StarvedSeconds(IReadOnlyList<Sample> samples, double ideal, int minThreads, double? delayMs)
    {
        return samples.Where(IsStarved).Sum(sample => sample.LengthSeconds);

        bool IsStarved(Sample sample)
        {
            var fallsShort = sample.RequestsPerSecond < Reached * ideal;
            var threadsAreTaken = sample.QueueLength > 0 && sample.BusyThreads >= minThreads;
            var threadsAreRunning = sample.CpuCores >= 0.5 * sample.BusyThreads;

            // On a full machine threads wait for the CPU too. They are held only if each request in progress has one.
            var oneThreadEach = sample.RequestsPerSecond * delayMs / 1000 <= sample.BusyThreads;
            return fallsShort
                && threadsAreTaken
                && !threadsAreRunning
                && (oneThreadEach || !(sample.MachineCpu >= FullCpu));
        }
    }

    /// <summary>
    /// The throughput over the window that ends with each sample, from the first sample that has a whole window behind
    /// it.
    /// </summary>
    public static IEnumerable<(Sample End, double Rate)> Throughput(IReadOnlyList<Sample> samples, double window)
    {
        var (first, seconds, succeeded) = (0, 0.0, 0L);
        foreach (var sample in samples)
        {
            (seconds, succeeded) = (seconds + sample.LengthSeconds, succeeded + sample.Succeeded);
            for (; first < samples.Count && seconds - samples[first].LengthSeconds >= window - Jitter; first++)
            {
                (seconds, succeeded) = (seconds - samples[first].LengthSeconds, succeeded - samples[first].Succeeded);
            }

            if (seconds >= window - Jitter)
            {
                yield return (sample, succeeded / seconds);
            }
        }
    }
}
