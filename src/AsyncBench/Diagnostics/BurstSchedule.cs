namespace AsyncBench.Diagnostics;

/// <summary>
/// How often stacks are taken: often enough to catch short blocking, and seldom enough to cost the service little.
/// </summary>
internal static class BurstSchedule
{
    public static readonly TimeSpan Shortest = TimeSpan.FromMilliseconds(60);

    /// <summary>
    /// The gap is at least this many times the work of a burst, which grows with the number of threads.
    /// </summary>
    private const int GapPerWork = 4;

    /// <summary>With the CPU full, every burst comes out of the service's throughput.</summary>
    private const int BackOff = 3;

    private static readonly TimeSpan Usual = TimeSpan.FromMilliseconds(250);
    private static readonly TimeSpan Longest = TimeSpan.FromSeconds(5);

    /// <summary>The runtime idles for this long before it hands over a trace, however short. That is no work.</summary>
    private static readonly TimeSpan HandOver = TimeSpan.FromMilliseconds(100);

    /// <summary>The time from the start of one burst to the next.</summary>
    /// <param name="age">
    /// The time since the phase or the starvation began. Many services block only on first use.
    /// </param>
    /// <param name="burst">How long the last burst took.</param>
    public static TimeSpan Gap(TimeSpan age, TimeSpan burst, bool cpuIsFull)
    {
        TimeSpan[] floors = [Shortest, Min(age / 10, Usual), Min(age / 100, Longest), (burst - HandOver) * GapPerWork];

        // The jitter keeps the bursts from falling in step with a service's own rhythm.
        return floors.Max() * (cpuIsFull ? BackOff : 1) * (0.8 + (0.4 * Random.Shared.NextDouble()));
    }

    private static TimeSpan Min(TimeSpan first, TimeSpan second) => first < second ? first : second;
}
