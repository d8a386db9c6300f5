using AsyncBench.Core.Probes;
using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Tracing;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>The counters of the watched process over about half a second, up to a moment on the <c>Clock</c>.</summary>
internal sealed record PoolReading(TimeSpan At, int Threads, long Queue)
{
    /// <summary>The work items that the pool finished.</summary>
    public long Completed { get; init; }

    /// <summary>The process's CPU use, in cores kept busy.</summary>
    public double? CpuCores { get; init; }

    /// <summary>The busy share of all this machine's cores.</summary>
    public double? MachineCpu { get; init; }

    /// <summary>The share of the time in which the process's CPU quota was used up.</summary>
    public double? Throttled { get; init; }

    public bool CpuIsFull => MachineCpu >= Ramp.FullCpu || Throttled >= CpuQuota.Spent;
}

/// <summary>Every thread's stack at one moment.</summary>
internal sealed record Snapshot(TimeSpan At, IReadOnlyList<Sighting> Sightings);

/// <param name="Weight">The share of the snapshot's samples in which the thread had this stack.</param>
internal readonly record struct Sighting(int Thread, CallStack Stack, double Weight, ThreadFacts Facts)
{
    public bool StoodStill => Weight > 0.99;
}
