namespace AsyncBench.Core.Load;

/// <summary>How one request ended. Every request that was due has exactly one.</summary>
internal struct Outcome
{
    /// <summary>The cause, from <see cref="Failures"/>; null for a success.</summary>
    public string? Failure;

    /// <summary>The moment from which latency runs.</summary>
    public TimeSpan Since;

    public TimeSpan Ended;

    /// <summary>How long after its time the request began; null if it had no set time.</summary>
    public TimeSpan? Lateness;

    public long BytesSent;
    public long BytesReceived;

    /// <summary>Whether a whole reply came, with any status.</summary>
    public bool Replied;

    /// <summary>
    /// Whether the server closed the connection as the request went out, so that it was sent again on a new one.
    /// </summary>
    public bool Resent;
}
