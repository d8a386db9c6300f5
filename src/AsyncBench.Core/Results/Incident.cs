namespace AsyncBench.Core.Results;

/// <summary>A time in which work waited for the pool, or threads were in a deadlock, as <c>watch</c> saw it.</summary>
/// <param name="Name">That of its folder.</param>
/// <param name="Number">It counts up in the watch's folder, whatever the clock does.</param>
public sealed record Incident(string Name, long Number, DateTimeOffset StartedAt)
{
    /// <summary>Its length so far.</summary>
    public double Seconds { get; init; }

    /// <summary>Null while it goes on.</summary>
    public IncidentEnd? End { get; init; }
}

public enum IncidentEnd
{
    Recovered,
    ProcessExited,

    /// <summary>The watch ended first, so the incident may have gone on.</summary>
    WatchStopped,
}
