using System.Text.Json;

namespace AsyncBench.Core.Results;

/// <summary>From the best to the worst: the worst interval sets a run's verdict.</summary>
public enum Verdict
{
    Unknown,
    NotStarved,
    CpuBound,
    Blocking,
    Starved,
}

public static class Verdicts
{
    public static string Name(this Verdict verdict) => JsonNamingPolicy.KebabCaseLower.ConvertName($"{verdict}");
}

/// <summary>What <c>diagnose</c> found in a process.</summary>
public sealed record Diagnosis
{
    public required Verdict Verdict { get; init; }

    /// <summary>The figures behind the verdict, or why there is none.</summary>
    public required string Evidence { get; init; }

    /// <summary>When the worst interval was, from the start of the first phase.</summary>
    public double? AtSeconds { get; init; }

    public IReadOnlyList<Blocker> Blockers { get; init; } = [];

    /// <summary>
    /// The verdict without the blockers that <c>--allow</c> exempts, which is the one that gates judge. Null if none
    /// was exempt.
    /// </summary>
    public Verdict? VerdictWithoutAllowed { get; init; }

    public WatchedProcess? Process { get; init; }

    /// <summary>The number of times that all threads' stacks were taken.</summary>
    public int Snapshots { get; init; }
}

public sealed record WatchedProcess(int Id, string? Name, string? Runtime, int? Cores, double? CpuQuota);

/// <summary>A place in the code where pool threads wait.</summary>
public sealed record Blocker
{
    /// <summary>The nearest application method, or null if the stack has none.</summary>
    public required string? Method { get; init; }

    /// <summary>The assembly that makes the wait, where it is not the application.</summary>
    public required string? Library { get; init; }

    public required string BlockedIn { get; init; }

    /// <summary>The share of all blocked pool time.</summary>
    public required double Share { get; init; }

    /// <summary>The file and line of <see cref="Method"/>.</summary>
    public string? Source { get; init; }

    /// <summary>The library's method that the application called.</summary>
    public string? LibraryCall { get; init; }

    /// <summary>The other application methods that lead here, the most frequent first.</summary>
    public IReadOnlyList<string> Callers { get; init; } = [];

    /// <summary>One thread's stack, from the wait outwards.</summary>
    public IReadOnlyList<string> Stack { get; init; } = [];

    /// <summary>For a lock: the thread that probably held it.</summary>
    public Holder? Holder { get; init; }

    public string? Fix { get; init; }

    public bool Allowed { get; init; }
}

public sealed record Holder(string? Method, string? BlockedIn, bool IsPoolThread, IReadOnlyList<string> Stack);
