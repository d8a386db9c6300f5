using AsyncBench.Common.Timing;

namespace AsyncBench.Diagnostics.Recordings;

/// <summary>A span of a recording's time, from its start up to but not including its end.</summary>
public sealed record TimeRange(TimeSpan From, TimeSpan To)
{
    public static readonly TimeRange All = new(TimeSpan.MinValue, TimeSpan.MaxValue);

    public double Seconds => To.TotalSeconds - From.TotalSeconds;

    public bool Contains(TimeSpan time) => time >= From && time < To;

    public double SecondsWithin(TimeRange other) =>
        Math.Max(0, new TimeRange(Duration.Max(From, other.From), Duration.Min(To, other.To)).Seconds);
}
