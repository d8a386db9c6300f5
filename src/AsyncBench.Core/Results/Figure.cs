using AsyncBench.Core.Output;

namespace AsyncBench.Core.Results;

public enum Unit
{
    PerSecond,
    Milliseconds,
    Percent,
    Count,
}

/// <summary>One number of a phase, by the name that gates, comparisons and published figures use for it.</summary>
/// <param name="Tail">
/// For a latency: the share of the requests that may have run out of time without changing it.
/// </param>
public sealed record Figure(string Name, string Title, Unit Unit, Func<PhaseResult, double?> Read, double? Tail = null)
{
    public static readonly Figure Throughput = new("rps", "req/s", Unit.PerSecond, phase => phase.RequestsPerSecond);
    public static readonly Figure Mean = new("mean", "mean", Unit.Milliseconds, phase => phase.LatencyMs.Mean, Tail: 0);
    public static readonly Figure P50 = new("p50", "p50", Unit.Milliseconds, phase => phase.LatencyMs.P50, Tail: 0.5);
    public static readonly Figure P90 = new("p90", "p90", Unit.Milliseconds, phase => phase.LatencyMs.P90, Tail: 0.1);
    public static readonly Figure P99 = new("p99", "p99", Unit.Milliseconds, phase => phase.LatencyMs.P99, Tail: 0.01);
    public static readonly Figure Max = new("max", "max", Unit.Milliseconds, phase => phase.LatencyMs.Max, Tail: 0);
    public static readonly Figure Threads = new("threads", "threads", Unit.Count, phase => phase.PeakThreads);
    public static readonly Figure Queue = new("queue", "queue", Unit.Count, phase =>
        phase.Samples.Max(sample => sample.QueueLength)
    );
    public static readonly Figure TimeToIdeal = new("time-to-ideal", "time to ideal", Unit.Milliseconds, phase =>
        phase.SecondsToIdeal * 1000
    );

    public static readonly Figure Errors = new("errors", "errors", Unit.Percent, phase =>
        phase.Due == 0 ? null : 100.0 * (phase.Failed + phase.Unfinished) / phase.Due
    );

    public static readonly Figure ErrorCount = new("errors", "errors", Unit.Count, phase =>
        phase.Due == 0 ? null : phase.Failed + phase.Unfinished
    );

    private static readonly Figure[] All = [Throughput, Mean, P50, P90, P99, Max, Errors, Threads, Queue, TimeToIdeal];

    public static string Names => string.Join(", ", All.Select(figure => figure.Name));

    public static Figure? Find(string name) =>
        Array.Find(All, figure => figure.Name.Equals(name, StringComparison.OrdinalIgnoreCase));

    /// <summary>Whether so many requests ran out of time that the true value may be any amount higher.</summary>
    public bool IsLowerBound(PhaseResult phase) => phase.OutOfTime > Tail * (phase.Succeeded + phase.OutOfTime);

    public string Format(double? value) =>
        Unit switch
        {
            Unit.PerSecond => Text.Number(value),
            Unit.Milliseconds => Text.Ms(value),
            Unit.Percent => Text.Percent(value / 100),
            _ => Text.Count(value),
        };
}
