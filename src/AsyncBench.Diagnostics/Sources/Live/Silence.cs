using AsyncBench.Common.Timing;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>Tells a watched process that has fallen silent from a watcher that was suspended itself.</summary>
internal sealed class Silence(TimeProvider time)
{
    /// <summary>Counters come each second, and even a long garbage collection delays them by less.</summary>
    public static readonly TimeSpan Limit = TimeSpan.FromSeconds(15);

    /// <summary>A watcher that runs asks at least once a second.</summary>
    private static readonly TimeSpan MaxTimeBetweenChecks = TimeSpan.FromSeconds(5);

    private TimeSpan _checkedAt = time.Moment();
    private TimeSpan _awakeSince = time.Moment();

    public bool IsTooLong(TimeSpan lastHeardAt)
    {
        var now = time.Moment();
        if (now - _checkedAt > MaxTimeBetweenChecks)
        {
            _awakeSince = now;
        }

        _checkedAt = now;
        return now - lastHeardAt > Limit && now - _awakeSince > Limit;
    }
}
