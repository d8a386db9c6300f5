namespace AsyncBench.Core.Results;

/// <summary>The rule that gave a diagnosis its verdict.</summary>
public enum VerdictReason
{
    NotAttached,
    TooLittleData,

    /// <summary>No blocking was seen, but not everything arrived.</summary>
    LostEvents,

    /// <summary>Such a program gives its counters, but no stacks.</summary>
    NativeAot,
    NoWork,

    /// <summary>The pool had next to nothing to do, but other threads ran the application's code.</summary>
    WorksOnOwnThreads,
    NoRequestSucceeded,

    /// <summary>Work waited for threads that neither blocked nor ran.</summary>
    UnexplainedWait,
    NoTrouble,
    ThreadsRunning,

    /// <summary>One place blocked now and then, but never for a whole interval.</summary>
    RareBlocking,
    ThreadsBlocked,

    /// <summary>The verdict of a dump or of stacks as text.</summary>
    SingleMoment,
    NoPoolThreads,

    /// <summary>A single moment does not show whether they worked or waited.</summary>
    ManyInNativeCode,

    /// <summary>The verdict of a scan, by the waits of each endpoint's requests.</summary>
    EndpointsScanned,
    NoEndpointReached,

    /// <summary>The endpoints answered, but the process that was watched served no request.</summary>
    WrongProcess,

    /// <summary>The verdict of a scan, by the waits in a command's processes.</summary>
    CommandScanned,

    /// <summary>None of a command's processes loaded any of the application.</summary>
    NoApplicationCode,
}

/// <summary>The figures behind a verdict. Those that its reason does not rest on are null.</summary>
public sealed record VerdictFacts(VerdictReason Reason)
{
    public double? BlockedThreads { get; init; }

    public double? RunningThreads { get; init; }

    /// <summary>How long work waited for a thread: an estimate.</summary>
    public double? PoolWaitMs { get; init; }

    public int? PeakThreads { get; init; }

    public long? PeakQueueLength { get; init; }

    public double? CpuCores { get; init; }

    /// <summary>The share of the time in which the process's CPU quota was used up.</summary>
    public double? ThrottledShare { get; init; }

    /// <summary>The snapshots in which a pool thread was blocked.</summary>
    public int? BlockedSnapshots { get; init; }

    public int? RecordedWaits { get; init; }

    /// <summary>Those of a command that ran the application's code.</summary>
    public int? Processes { get; init; }

    public int? CounterReadings { get; init; }

    public long? CompletedWorkItems { get; init; }

    public double? Seconds { get; init; }
}
