using System.Runtime.InteropServices;

namespace AsyncBench.Core.Load;

/// <summary>The outcomes of a stretch of time, added up.</summary>
internal sealed class Tally
{
    public Counts Counts;

    /// <summary>The time of every request, whatever its outcome.</summary>
    public Moments All;

    public Moments Successes;

    /// <summary>
    /// The successes, and the requests that ran out of time with their age as a lower bound.
    /// Other failures stay out: a server that refuses at once has not become fast.
    /// </summary>
    public Distribution Latency { get; } = new();

    public Distribution Lateness { get; } = new();

    public Dictionary<string, long> FailuresByCause { get; } = [];

    public long Unfinished => FailuresByCause.GetValueOrDefault(Failures.Unfinished);

    public long Failed => All.Count - Successes.Count - Unfinished;

    public void Add(in Outcome outcome, TimeSpan phaseEnd)
    {
        var latency = outcome.Ended - outcome.Since;
        All.Add(latency.TotalMilliseconds);
        Counts.Add(outcome, phaseEnd);
        if (outcome.Failure is null)
        {
            Successes.Add(latency.TotalMilliseconds);
        }
        else
        {
            CollectionsMarshal.GetValueRefOrAddDefault(FailuresByCause, outcome.Failure, out _)++;
        }

        if (outcome.Failure is null or Failures.TimedOut or Failures.Unfinished)
        {
            Latency.Add(latency);
        }

        if (outcome.Lateness is { } lateness)
        {
            Lateness.Add(lateness);
        }
    }

    public void Add(Tally later)
    {
        Counts.Add(later.Counts);
        All.Add(later.All);
        Successes.Add(later.Successes);
        Latency.Add(later.Latency);
        Lateness.Add(later.Lateness);
        foreach (var (cause, count) in later.FailuresByCause)
        {
            FailuresByCause[cause] = FailuresByCause.GetValueOrDefault(cause) + count;
        }
    }

    public void Clear()
    {
        (Counts, All, Successes) = (default, default, default);
        Latency.Clear();
        Lateness.Clear();
        FailuresByCause.Clear();
    }
}

internal struct Counts
{
    public long Sent;
    public long Replied;
    public long Resent;
    public long BytesSent;
    public long BytesReceived;

    /// <summary>The successes before the phase's duration was over.</summary>
    public long SucceededInTime;

    public TimeSpan LastSuccess;
    public TimeSpan LastOutcome;

    public void Add(in Outcome outcome, TimeSpan phaseEnd) =>
        Add(
            new Counts
            {
                Sent = outcome.BytesSent > 0 ? 1 : 0,
                Replied = outcome.Replied ? 1 : 0,
                Resent = outcome.Resent ? 1 : 0,
                BytesSent = outcome.BytesSent,
                BytesReceived = outcome.BytesReceived,
                SucceededInTime = outcome.Failure is null && outcome.Ended <= phaseEnd ? 1 : 0,
                LastSuccess = outcome.Failure is null ? outcome.Ended : default,
                LastOutcome = outcome.Ended,
            }
        );

    public void Add(in Counts other)
    {
        Sent += other.Sent;
        Replied += other.Replied;
        Resent += other.Resent;
        BytesSent += other.BytesSent;
        BytesReceived += other.BytesReceived;
        SucceededInTime += other.SucceededInTime;
        LastSuccess = other.LastSuccess > LastSuccess ? other.LastSuccess : LastSuccess;
        LastOutcome = other.LastOutcome > LastOutcome ? other.LastOutcome : LastOutcome;
    }
}
