using AsyncBench.Core.Results;
using HdrHistogram;

namespace AsyncBench.Core.Load;

/// <summary>The exact count, extremes, mean and spread of a set of times.</summary>
internal struct Moments
{
    private double _sum;
    private double _sumOfSquares;

    public long Count { get; private set; }

    public double MinMs { get; private set; }

    public double MaxMs { get; private set; }

    public readonly double MeanMs => _sum / Count;

    /// <summary>Of the population, as in JMeter.</summary>
    public readonly double DeviationMs => Math.Sqrt(Math.Max(0, (_sumOfSquares / Count) - (MeanMs * MeanMs)));

    public void Add(double ms) =>
        Add(
            new Moments
            {
                Count = 1,
                MinMs = ms,
                MaxMs = ms,
                _sum = ms,
                _sumOfSquares = ms * ms,
            }
        );

    public void Add(in Moments other)
    {
        if (other.Count > 0)
        {
            MinMs = Count == 0 || other.MinMs < MinMs ? other.MinMs : MinMs;
            MaxMs = other.MaxMs > MaxMs ? other.MaxMs : MaxMs;
            Count += other.Count;
            _sum += other._sum;
            _sumOfSquares += other._sumOfSquares;
        }
    }
}

/// <summary>
/// A set of times in constant memory. Percentiles are good to three digits; everything else is exact.
/// </summary>
internal sealed class Distribution
{
    private const long LongestMicroseconds = 48 * TimeSpan.MicrosecondsPerHour;

    private readonly LongHistogram _microseconds = new(LongestMicroseconds, numberOfSignificantValueDigits: 3);
    private Moments _moments;

    public void Add(TimeSpan time)
    {
        _microseconds.RecordValue(Math.Clamp(time.Ticks / TimeSpan.TicksPerMicrosecond, 0, LongestMicroseconds));
        _moments.Add(time.TotalMilliseconds);
    }

    public void Add(Distribution other)
    {
        if (other._moments.Count > 0)
        {
            _microseconds.Add(other._microseconds);
            _moments.Add(other._moments);
        }
    }

    public void Clear()
    {
        _microseconds.Reset();
        _moments = default;
    }

    public Latency Summarize() =>
        _moments.Count == 0
            ? new Latency(null, null, null, null, null, null)
            : new Latency(
                Round(_moments.MinMs),
                Round(_moments.MeanMs),
                Percentile(50),
                Percentile(90),
                Percentile(99),
                Round(_moments.MaxMs)
            );

    public LatencyHistogram ToHistogram()
    {
        // The iterator reuses one object, so each step is copied before the next.
        var steps = _microseconds
            .RecordedValues()
            .Select(step => (Ms: ToMs(step.ValueIteratedTo), Count: step.CountAddedInThisIterationStep))
            .ToList();
        return new LatencyHistogram([.. steps.Select(step => step.Ms)], [.. steps.Select(step => step.Count)]);
    }

    // The nearest rank: the smallest time that this share of the times do not exceed. The library alone would round the
    // rank.
    private double Percentile(int percent) =>
        ToMs(_microseconds.GetValueAtPercentile(100.0 * (((_moments.Count * percent) + 99) / 100) / _moments.Count));

    private double ToMs(long microseconds) => Round(Math.Clamp(microseconds / 1000.0, _moments.MinMs, _moments.MaxMs));

    private static double Round(double ms) => Math.Round(ms, 3);
}
