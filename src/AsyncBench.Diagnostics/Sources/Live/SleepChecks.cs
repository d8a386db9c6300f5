using AsyncBench.Common.Timing;
using AsyncBench.Diagnostics.Sources.Events;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>Keeps asking the system which of a process's pool threads are asleep.</summary>
internal sealed class SleepChecks : IDisposable
{
    /// <summary>This keeps the asking to a tenth of a core, however many threads there are.</summary>
    private const int GapPerWork = 10;

    private static readonly TimeSpan MinGap = TimeSpan.FromMilliseconds(2);
    private static readonly TimeSpan TimeBetweenListings = TimeSpan.FromMilliseconds(200);

    private readonly int? _processId;
    private readonly TimeProvider _time;
    private Repeater? _checks;
    private List<int> _poolThreads = [];
    private TimeSpan _nextCheck;
    private TimeSpan _nextListing;

    public SleepChecks(int? processId, TimeProvider time)
    {
        _processId = processId;
        _time = time;
        _checks = new Repeater("Sleep checks", MinGap, CheckIfDue);
    }

    /// <summary>Read it once the checks are disposed.</summary>
    public SleepLog Log { get; } = new();

    public void Dispose()
    {
        _checks?.Dispose();
        _checks = null;
    }

    private void CheckIfDue()
    {
        var start = _time.Moment();
        if (start < _nextCheck)
        {
            return;
        }

        var isListing = start >= _nextListing;
        var threads = ThreadStates.Read(_processId, isListing ? null : _poolThreads);
        var end = _time.Moment();
        _poolThreads = [.. threads.Keys.Where(id => threads[id].HasPoolName != false)];
        _nextListing = isListing ? end + TimeBetweenListings : _nextListing;
        _nextCheck = start + Duration.Min((end - start) * GapPerWork, TimeBetweenListings);
        foreach (var id in _poolThreads)
        {
            Log.Add(id, (start + end) / 2, threads[id].IsAsleep == true);
        }
    }
}
