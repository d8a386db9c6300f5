namespace AsyncBench.Common.Timing;

/// <summary>
/// Windows' finest timer fires in steps of about 0.5 ms, which is 5% of a 10 ms delay, so a sleeper yields through the
/// last step. From 2,000 alarms a second all time is a last step: the yields get a tenth of a core, and no more.
/// </summary>
internal sealed class WindowsSleepPlan
{
    public static readonly TimeSpan TimerStep = TimeSpan.FromMicroseconds(500);

    private const double MaxYieldShare = 0.1;

    private static readonly TimeSpan MaxAllowance = 4 * TimerStep;

    private TimeSpan _allowance;
    private TimeSpan _lastAsked;
    private bool _wasYield;

    /// <summary>How long to sleep on the timer, of the time that is left; zero to yield instead.</summary>
    public TimeSpan Next(TimeSpan now, TimeSpan left)
    {
        var passed = now - _lastAsked;
        var spent = _wasYield ? Duration.Min(passed, TimerStep) : TimeSpan.Zero;
        _allowance = Duration.Min(_allowance + (passed * MaxYieldShare) - spent, MaxAllowance);
        _lastAsked = now;

        var mayYield = _allowance > TimeSpan.Zero;
        _wasYield = mayYield && left <= TimerStep;
        if (_wasYield)
        {
            return TimeSpan.Zero;
        }

        return mayYield ? left - TimerStep : left;
    }
}
