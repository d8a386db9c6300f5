namespace AsyncBench.Core.Load;

/// <summary>
/// Decides when requests are sent. Workers call it from many threads. All moments are on the <c>Clock</c>.
/// </summary>
internal interface IPacer
{
    /// <summary>The number of workers to start with.</summary>
    int FirstWorkers { get; }

    /// <summary>
    /// Whether a request is owed from its due time, however late it is sent. Latency then runs from that time.
    /// </summary>
    bool KeepsSchedule { get; }

    /// <summary>Whether the phase's count of requests has been used up.</summary>
    bool IsSpent { get; }

    /// <summary>When the worker's next request is due, or null if it has none.</summary>
    /// <param name="done">The number of requests that this worker has made.</param>
    /// <param name="ready">The moment from which the worker is free.</param>
    TimeSpan? Next(int worker, long done, TimeSpan ready);

    /// <summary>
    /// Called when the moment from <see cref="Next"/> has come. False if there is nothing left to send after all.
    /// </summary>
    /// <param name="needsWorker">Whether no worker is left for the request after this one.</param>
    bool TryBegin(out bool needsWorker);
}
