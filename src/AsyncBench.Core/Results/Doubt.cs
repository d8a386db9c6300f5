namespace AsyncBench.Core.Results;

/// <summary>Each kind says what the numbers of its <see cref="Doubt"/> are.</summary>
public enum DoubtKind
{
    /// <summary>Value: the requests that waited in the client. Limit: the connections.</summary>
    ConnectionCap,

    /// <summary>Value: the 99th percentile of lateness, in ms.</summary>
    ClientLate,

    /// <summary>Value: the longest time in which the client did not run, in ms.</summary>
    ClientPaused,

    /// <summary>Value: the number of rests after failed connects. Limit: the length of one, in ms.</summary>
    WorkersRested,

    /// <summary>Value: the seconds in which the CPU of the client's machine was full.</summary>
    ClientCpuFull,

    /// <summary>
    /// Value: the seconds in which the CPU of the server's machine was full, and the client's was not.
    /// </summary>
    ServerCpuFull,

    /// <summary>
    /// Value: the share of the time in which the client's CPU quota was used up. Limit: the quota, in cores.
    /// </summary>
    CpuQuotaUsedUp,

    /// <summary>Value: the database's achieved delay, in ms. Limit: the delay that it was set to.</summary>
    DelayOff,

    /// <summary>As <see cref="DelayOff"/>, for the waits of /sleep and /delay.</summary>
    TimerOff,

    /// <summary>Value: the threads that earlier load had grown the pool to.</summary>
    WarmPool,
    Debugger,
}

/// <summary>A reason not to trust a phase's numbers.</summary>
public sealed record Doubt(DoubtKind Kind, double? Value = null, double? Limit = null);
