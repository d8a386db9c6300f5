using AsyncBench.Core.Analysis;

namespace AsyncBench.Diagnostics.Recordings;

/// <summary>The process's counters at a moment. Rates and sums cover the time since the reading before.</summary>
public sealed record PoolReading(TimeSpan At, int Threads, long QueueLength)
{
    /// <summary>The work items that the pool finished.</summary>
    public long? Completed { get; init; }

    /// <summary>The process's CPU use, in cores kept busy.</summary>
    public double? CpuCores { get; init; }

    /// <summary>The busy share of all cores of the process's machine.</summary>
    public double? MachineCpu { get; init; }

    /// <summary>The share of the time in which the process's CPU quota was used up.</summary>
    public double? Throttled { get; init; }

    /// <summary>The share of the time in which the garbage collector paused the process.</summary>
    public double? GcPauseShare { get; init; }

    public long? LockContentions { get; init; }

    public long? MemoryBytes { get; init; }

    /// <summary>At least this many callers waited for one of Npgsql's connections.</summary>
    public int WaitingForConnection { get; init; }

    /// <summary>The size of SqlClient's pool, if none of its connections was free; else 0.</summary>
    public int FullConnectionPool { get; init; }

    internal bool CpuIsFull => CpuLoad.IsFull(MachineCpu) || CpuLoad.IsQuotaUsedUp(Throttled);
}
