using System.Text.Json.Serialization;

namespace AsyncBench.Common.Probing;

/// <summary>
/// A server's state at one moment. Totals run from the server's start. What a probe cannot read is null.
/// </summary>
public sealed record ProbeReading
{
    /// <summary>The moment of the reading, on the server's clock.</summary>
    public required double Seconds { get; init; }

    public required int Threads { get; init; }

    public required long QueueLength { get; init; }

    public int? BusyThreads { get; init; }

    /// <summary>The most threads that the pool has had. It remembers that size after the threads have left.</summary>
    public int? PeakThreads { get; init; }

    public int? MinThreads { get; init; }

    public int? Cores { get; init; }

    public double? CpuSeconds { get; init; }

    /// <summary>The CPU time of the machine that the server runs on, which need not be the client's.</summary>
    public MachineCpu? MachineCpu { get; init; }

    public long? MemoryBytes { get; init; }

    public long? LockContentions { get; init; }

    public double? GcPauseMs { get; init; }

    public int? OpenFileLimit { get; init; }

    public bool DebuggerAttached { get; init; }

    /// <summary>The time inside the handlers that wait.</summary>
    public TimeTotal? Handlers { get; init; }

    /// <summary>How long <c>/sleep</c> and <c>/delay</c> wait.</summary>
    public double? DelayMs { get; init; }

    /// <summary>How long their waits really took.</summary>
    public TimeTotal? TimerWaits { get; init; }

    public double? DownstreamDelayMs { get; init; }

    public DatabaseReading? Database { get; init; }

    /// <summary>The number of 503 replies, by cause.</summary>
    public IReadOnlyDictionary<string, long>? Failures { get; init; }
}

/// <param name="Name">What and where the database is, without credentials.</param>
/// <param name="Problem">Why the database cannot be used now; null when it can.</param>
/// <param name="Achieved">
/// The delay as the database itself timed it. A starved server's own timing would blame the database.
/// </param>
public sealed record DatabaseReading(
    string Name,
    string? Problem,
    double? DelayMs,
    int? PoolSize,
    TimeTotal Achieved,
    TimeTotal RoundTrips,
    TimeTotal PoolWaits)
{
    /// <summary>DbServer, PostgreSQL or SQL Server.</summary>
    public string? Product { get; init; }
}

/// <summary>DbServer's answer to <c>STATS</c>.</summary>
/// <param name="AchievedMs">The mean time from reading a command to answering it.</param>
public sealed record DatabaseStats(double DelayMs, double? AchievedMs, long Commands);

[JsonSourceGenerationOptions(
    PropertyNamingPolicy = JsonKnownNamingPolicy.CamelCase,
    RespectRequiredConstructorParameters = true)]
[JsonSerializable(typeof(ProbeReading))]
[JsonSerializable(typeof(DatabaseStats))]
public sealed partial class ProbeJson : JsonSerializerContext;
