namespace AsyncBench.Core.Results;

/// <summary>What <c>diagnose</c> found in a process.</summary>
public sealed record Diagnosis
{
    public required Verdict Verdict { get; init; }

    /// <summary>The facts in words.</summary>
    public string Evidence { get; init; } = "";

    /// <summary>The figures behind the verdict, or why there is none. Null in results with only the words.</summary>
    public VerdictFacts? Facts { get; init; }

    /// <summary>When the worst interval was, from the start of the first phase.</summary>
    public double? AtSeconds { get; init; }

    /// <summary>How long work waited for a thread in the worst interval with blocked threads: an estimate.</summary>
    public double? PoolWaitMs { get; init; }

    /// <summary>The stopgap: the pool's minimum that carries this load. Null where threads would not help.</summary>
    public int? RecommendedMinThreads { get; init; }

    public IReadOnlyList<Blocker> Blockers { get; init; } = [];

    /// <summary>For a scan: the worst first.</summary>
    public IReadOnlyList<ScannedEndpoint> Endpoints { get; init; } = [];

    /// <summary>For a scan: where a library waited on first use alone. Gates pass over these.</summary>
    public IReadOnlyList<Blocker> FirstUse { get; init; } = [];

    /// <summary>For a scan: where pool threads waited with no request. Gates pass over these.</summary>
    public IReadOnlyList<Blocker> Background { get; init; } = [];

    /// <summary>For a scan: the entries of the allow list that matched no blocker.</summary>
    public IReadOnlyList<string> UnusedAllowEntries { get; init; } = [];

    /// <summary>For a scan: the command that loads the worst endpoint, without secrets.</summary>
    public string? ProofCommand { get; init; }

    public IReadOnlyList<Deadlock> Deadlocks { get; init; } = [];

    /// <summary>For a verdict of <c>cpu-bound</c>: where the threads ran.</summary>
    public IReadOnlyList<BusyMethod> Busy { get; init; } = [];

    /// <summary>Where nothing blocks: what else slows the requests.</summary>
    public IReadOnlyList<Clue> Clues { get; init; } = [];

    /// <summary>Lone pool threads that sat in one wait. Load does not add to them, so they are no blockers.</summary>
    public IReadOnlyList<ParkedThread> Parked { get; init; } = [];

    /// <summary>
    /// The verdict without the blockers that <c>--allow</c> exempts, which gates judge. Null if none was exempt.
    /// </summary>
    public Verdict? VerdictWithoutAllowed { get; init; }

    public WatchedProcess? Process { get; init; }

    /// <summary>The number of times that all threads' stacks were taken.</summary>
    public int Snapshots { get; init; }

    /// <summary>Of two parts of one run. With equal verdicts, it is the one in which work waited longer.</summary>
    public static Diagnosis Worse(Diagnosis? earlier, Diagnosis later)
    {
        return earlier is not null && Rank(earlier).CompareTo(Rank(later)) > 0 ? earlier : later;

        static (bool, Verdict, Verdict, double) Rank(Diagnosis diagnosis) =>
            (
                diagnosis.Deadlocks.Count > 0,
                diagnosis.VerdictWithoutAllowed ?? diagnosis.Verdict,
                diagnosis.Verdict,
                diagnosis.PoolWaitMs ?? 0);
    }

    /// <summary>A diagnosis without a verdict.</summary>
    public static Diagnosis Unknown(VerdictReason reason) =>
        new() { Verdict = Verdict.Unknown, Facts = new VerdictFacts(reason) };
}

/// <summary>Threads that each hold a lock which the next one waits for, in a circle.</summary>
/// <param name="Methods">Where each thread waits.</param>
/// <param name="Sources">The files and lines of those waits, as far as they are known.</param>
/// <param name="IsSuspected">Whether a holder in the circle is only probable.</param>
public sealed record Deadlock(IReadOnlyList<string> Methods, IReadOnlyList<string> Sources, bool IsSuspected);

/// <param name="Share">Of all running pool time.</param>
public sealed record BusyMethod(string Method, double Share);

/// <param name="Id">0 where it is not known.</param>
public sealed record WatchedProcess(int Id, string? Name, string? Runtime, int? Cores, double? CpuQuota)
{
    /// <summary>The runtime of a program that is compiled ahead of time.</summary>
    public const string NativeAot = "Native AOT";
}

public enum ClueKind
{
    /// <summary>The value is the number of callers that waited for one of Npgsql's connections.</summary>
    WaitingForConnection,

    /// <summary>The value is the size of SqlClient's pool, none of which was free.</summary>
    ConnectionPoolFull,

    /// <summary>The value is the share of the time.</summary>
    GcPauses,
}

public sealed record Clue(ClueKind Kind, double Value);

/// <param name="Method">Null if only the runtime is on its stack.</param>
public sealed record ParkedThread(string? Method, string BlockedIn);
