using System.Text.Json.Serialization;

namespace AsyncBench.Core.Results;

/// <summary>One run of one phase. docs/results.md defines each field.</summary>
public sealed record PhaseResult
{
    public required string Name { get; init; }

    public required string Endpoint { get; init; }

    public required int Workers { get; init; }

    public int Repeat { get; init; } = 1;

    public required bool Complete { get; init; }

    public DateTimeOffset StartedAt { get; init; }

    public required double Seconds { get; init; }

    public long Due => Succeeded + Failed + Unfinished;

    public required long Sent { get; init; }

    public required long Completed { get; init; }

    public required long Succeeded { get; init; }

    public required long Failed { get; init; }

    public required long Unfinished { get; init; }

    public long Resent { get; init; }

    public IReadOnlyDictionary<string, long> Failures { get; init; } = new Dictionary<string, long>();

    public double? RequestsPerSecond { get; init; }

    public double? IdealRequestsPerSecond { get; init; }

    public double? SecondsToIdeal { get; init; }

    public IReadOnlyList<double> RelapsesAtSeconds { get; init; } = [];

    public double? StarvedSeconds { get; init; }

    public int? PeakThreads { get; init; }

    public required Latency LatencyMs { get; init; }

    public Latency? LatenessMs { get; init; }

    public TimeSplit? TimeSplitMs { get; init; }

    public required Traffic AllRequests { get; init; }

    public ServerFacts? Server { get; init; }

    public IReadOnlyList<string> Doubts { get; init; } = [];

    public required LatencyHistogram Histogram { get; init; }

    public required IReadOnlyList<Sample> Samples { get; init; }

    public IReadOnlyList<Sample> PauseSamples { get; init; } = [];

    /// <summary>The requests whose latency is known only as a lower bound.</summary>
    [JsonIgnore]
    public long OutOfTime => Unfinished + Failures.GetValueOrDefault(Load.Failures.TimedOut);

    /// <summary>One short sample proves nothing, unless the phase was hardly longer.</summary>
    [JsonIgnore]
    public bool Starved => StarvedSeconds > Math.Min(1.5, Seconds / 2);

    [JsonIgnore]
    public double? ShareOfIdeal => RequestsPerSecond / IdealRequestsPerSecond;

    /// <summary>
    /// Whether errors left nothing to measure. A server that is too slow to answer in time is a measurement.
    /// </summary>
    [JsonIgnore]
    public bool MeasuredNothing => Succeeded == 0 && Due - OutOfTime > OutOfTime;
}

public sealed record Latency(double? Min, double? Mean, double? P50, double? P90, double? P99, double? Max);

/// <summary><c>Counts[i]</c> requests took up to <c>Ms[i]</c>, and more than the value before it.</summary>
public sealed record LatencyHistogram(IReadOnlyList<double> Ms, IReadOnlyList<long> Counts);

/// <summary>Totals over every request, failed ones too, as JMeter takes them.</summary>
public sealed record Traffic(
    double Seconds,
    double? MinMs,
    double? MeanMs,
    double? MaxMs,
    double? DeviationMs,
    long BytesSent,
    long BytesReceived
);

/// <summary>The parts of the mean latency of the successful requests.</summary>
public sealed record TimeSplit(double BeforeHandler, double ConnectionWait, double Delay, double RestOfHandler)
{
    [JsonIgnore]
    public double Total => BeforeHandler + ConnectionWait + Delay + RestOfHandler;
}

/// <summary>What the probe told of the server over a phase.</summary>
public sealed record ServerFacts
{
    public int? Cores { get; init; }

    public int? MinThreads { get; init; }

    public int? ThreadsAtStart { get; init; }

    /// <summary>The size to which earlier load had grown the pool, if it had.</summary>
    public int? GrownEarlierTo { get; init; }

    /// <summary>The delay that the ideal rests on.</summary>
    public double? DelayMs { get; init; }

    public double? AchievedDelayMs { get; init; }

    public string? Database { get; init; }

    public double? DatabaseRoundTripMs { get; init; }

    public int? DbPoolSize { get; init; }

    /// <summary>The causes that the server gave for its 503 replies.</summary>
    public IReadOnlyDictionary<string, long> Failures { get; init; } = new Dictionary<string, long>();
}
