using AsyncBench.Common.Timing;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>
/// When stacks are taken: often enough to catch short blocking, and seldom enough to cost the
/// service little. It starts over, with bursts close together, when a phase begins or work begins to wait.
/// </summary>
internal sealed class BurstSchedule
{
    /// <summary>The gap is at least this many times a burst's work, which grows with the number of threads.</summary>
    private const int GapPerWork = 4;

    /// <summary>With the CPU full, every burst comes out of the service's throughput.</summary>
    private const int GapFactorAtFullCpu = 3;

    /// <summary>A verdict needs three snapshots, and what it is about may be over in a second.</summary>
    private const int FirstBursts = 3;

    private static readonly TimeSpan MinGap = TimeSpan.FromMilliseconds(60);
    private static readonly TimeSpan UsualGap = TimeSpan.FromMilliseconds(250);
    private static readonly TimeSpan MaxGap = TimeSpan.FromSeconds(5);

    /// <summary>The runtime idles for this long before it hands over a trace, however short. That is no work.</summary>
    private static readonly TimeSpan HandOverTime = TimeSpan.FromMilliseconds(100);

    /// <summary>Longer than the second between two readings, so that work waited in two of them.</summary>
    private static readonly TimeSpan MinQueueTime = TimeSpan.FromSeconds(1.25);
    private static readonly TimeSpan MinTimeBetweenRestarts = TimeSpan.FromSeconds(30);

    private TimeSpan _restartedAt;
    private TimeSpan _nextBurst;
    private TimeSpan _queueWasEmptyAt;
    private bool _workWaits;
    private int _bursts;

    public BurstSchedule(TimeSpan start)
    {
        _queueWasEmptyAt = start;
        BeginPhase(start);
    }

    /// <summary>Many services block only on first use.</summary>
    public void BeginPhase(TimeSpan now)
    {
        _restartedAt = now;
        _nextBurst = now + MinGap;
    }

    /// <summary>When work has begun to wait, the stacks are wanted at once.</summary>
    public void NoteQueue(TimeSpan now, bool isEmpty)
    {
        if (isEmpty)
        {
            _queueWasEmptyAt = now;
        }

        var workWaited = _workWaits;
        _workWaits = now - _queueWasEmptyAt > MinQueueTime;
        if (_workWaits && !workWaited && now - _restartedAt > MinTimeBetweenRestarts)
        {
            _restartedAt = now;
            _nextBurst = now;
        }
    }

    public bool IsBurstDue(TimeSpan now) => now >= _nextBurst;

    public void NoteBurst(TimeSpan start, TimeSpan end, bool cpuIsFull)
    {
        // The gap grows to the usual one within seconds, and to the longest within minutes.
        var age = start - _restartedAt;
        TimeSpan[] floors =
        [
            MinGap,
            Duration.Min(age / 10, UsualGap),
            Duration.Min(age / 100, MaxGap),
            (end - start - HandOverTime) * GapPerWork,
        ];
        _bursts++;
        var gap = _bursts < FirstBursts ? MinGap : floors.Max() * (cpuIsFull ? GapFactorAtFullCpu : 1);

        // The jitter keeps the bursts from falling in step with a service's own rhythm.
        _nextBurst = start + (gap * (0.8 + (0.4 * Random.Shared.NextDouble())));
    }
}
