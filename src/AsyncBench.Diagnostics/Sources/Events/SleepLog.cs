namespace AsyncBench.Diagnostics.Sources.Events;

/// <summary>The moments at which the system was asked about each thread, and whether it was asleep.</summary>
internal sealed class SleepLog
{
    private readonly Dictionary<int, (List<TimeSpan> Asleep, List<TimeSpan> Awake)> _byThread = [];

    /// <summary>In the order of time.</summary>
    public void Add(int threadId, TimeSpan at, bool isAsleep)
    {
        if (!_byThread.TryGetValue(threadId, out var checks))
        {
            checks = ([], []);
            _byThread[threadId] = checks;
        }

        (isAsleep ? checks.Asleep : checks.Awake).Add(at);
    }

    public (int Asleep, int Awake) During(RawWait wait) =>
        _byThread.TryGetValue(wait.ThreadId, out var checks)
            ? (CountDuring(wait, checks.Asleep), CountDuring(wait, checks.Awake))
            : (0, 0);

    private static int CountDuring(RawWait wait, List<TimeSpan> times) =>
        times.CountBelow(wait.To) - times.CountBelow(wait.From);
}
