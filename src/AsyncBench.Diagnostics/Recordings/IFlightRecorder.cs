namespace AsyncBench.Diagnostics.Recordings;

/// <summary>
/// A process that is watched for long: its counters all the time, and its stacks only on request. Times are moments on
/// the <c>Clock</c>.
/// </summary>
public interface IFlightRecorder : IDisposable
{
    int ProcessId { get; }

    bool HasExited { get; }

    /// <summary>Whether it has sent no counters for some time.</summary>
    bool IsFrozen { get; }

    /// <summary>Whether the runtime's events show threads that wait for each other's locks.</summary>
    bool HasDeadlock { get; }

    /// <summary>Call often. Null before the first reading.</summary>
    PoolReading? Poll();

    /// <summary>Returns false if the process did not answer.</summary>
    bool StartStacks();

    /// <summary>Also drops those that were taken.</summary>
    void StopStacks();

    /// <summary>Records the routes of the requests in the next few seconds.</summary>
    void TraceRequests();

    void ForgetBefore(TimeSpan time);

    /// <param name="own">The patterns of <c>--own</c>.</param>
    /// <param name="since">Null for all that is recorded.</param>
    Recording ToRecording(IReadOnlyList<string> own, TimeSpan? since = null);
}
