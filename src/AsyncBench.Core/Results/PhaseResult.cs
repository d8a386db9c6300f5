using System.Text.Json.Serialization;

namespace AsyncBench.Core.Results;

/// <summary>One run of one phase. docs/results.md defines each field.</summary>
public sealed record PhaseResult
{
    /// <summary>One starved sample can be a cold start. It proves starvation only in a very short phase.</summary>
    private const double MinStarvedSeconds = 1.5;

    private readonly Verdict? _verdict;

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

    public IReadOnlyDictionary<Failure, long> Failures { get; init; } = new Dictionary<Failure, long>();

    public IEnumerable<FailureCount> FailureKinds =>
        Failures.Select(failure => new FailureCount(failure.Key.Kind, failure.Key.Status, failure.Value));

    public IReadOnlyList<Stall> Stalls { get; init; } = [];

    public double? RequestsPerSecond { get; init; }

    public double? IdealRequestsPerSecond { get; init; }

    public double? SteadyIdealRequestsPerSecond
    {
        get => field ?? IdealRequestsPerSecond;
        init;
    }

    public double? SecondsToIdeal { get; init; }

    public IReadOnlyList<double> RelapsesAtSeconds { get; init; } = [];

    public double? StarvedSeconds { get; init; }

    /// <summary>By the starved samples, unless a diagnosis has set it by the stacks.</summary>
    public Verdict Verdict
    {
        get => _verdict ?? VerdictBySamples();
        init => _verdict = value;
    }

    public int? PeakThreads { get; init; }

    public required Latency LatencyMs { get; init; }

    /// <summary>Null if timeouts and unfinished requests were the only failures: the latency has those.</summary>
    public Latency? LatencyWithFailuresMs { get; init; }

    public Latency? LatenessMs { get; init; }

    public TimeSplit? TimeSplitMs { get; init; }

    public required Traffic AllRequests { get; init; }

    public ServerFacts? Server { get; init; }

    /// <summary>The doubts in words.</summary>
    public IReadOnlyList<string> Doubts { get; init; } = [];

    public IReadOnlyList<Doubt> DoubtKinds { get; init; } = [];

    public required LatencyHistogram Histogram { get; init; }

    public required IReadOnlyList<Sample> Samples { get; init; }

    public IReadOnlyList<Sample> PauseSamples { get; init; } = [];

    /// <summary>The requests whose latency is known only as a lower bound.</summary>
    [JsonIgnore]
    public long OutOfTime => Unfinished + Failures.GetValueOrDefault(Failure.TimedOut);

    /// <summary>The time before the load began to wind down.</summary>
    [JsonIgnore]
    public double LoadSeconds => Samples.LastOrDefault(sample => !sample.Draining)?.Seconds ?? 0;

    [JsonIgnore]
    public long Errors => Failed + Unfinished;

    [JsonIgnore]
    public double StalledSeconds => Stalls.Sum(stall => stall.Seconds);

    [JsonIgnore]
    public bool NoneSucceeded => Due > 0 && Succeeded == 0;

    /// <summary>Whether no request succeeded because the server refused them, not because it was slow.</summary>
    [JsonIgnore]
    public bool GotOnlyErrors => Succeeded == 0 && Errors > 2 * OutOfTime;

    [JsonIgnore]
    public double? ShareOfIdeal => RequestsPerSecond / IdealRequestsPerSecond;

    private Verdict VerdictBySamples()
    {
        if (StarvedSeconds is not { } starvedSeconds)
        {
            return Verdict.Unknown;
        }

        if (starvedSeconds > Math.Min(MinStarvedSeconds, Seconds / 2))
        {
            return Verdict.Starved;
        }

        return Succeeded > 0 ? Verdict.NotStarved : Verdict.Unknown;
    }
}

/// <summary>A time in which requests were waiting, and the server replied to none.</summary>
/// <param name="Unanswered">The requests that ended in it without a reply.</param>
public sealed record Stall(double AtSeconds, double Seconds, long Unanswered);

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
    long BytesReceived);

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

    /// <summary>What and where the database was; null if the endpoint uses none.</summary>
    public string? Database { get; init; }

    /// <summary>DbServer, PostgreSQL or SQL Server.</summary>
    public string? DatabaseProduct { get; init; }

    public double? DatabaseRoundTripMs { get; init; }

    public int? DbPoolSize { get; init; }

    /// <summary>The causes that the server gave for its 503 replies.</summary>
    public IReadOnlyDictionary<string, long> Failures { get; init; } = new Dictionary<string, long>();
}
