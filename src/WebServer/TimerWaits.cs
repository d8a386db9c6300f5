using AsyncBench.Common.Probing;
using AsyncBench.Common.Timing;

namespace WebServer;

/// <summary>Times the waits of /sleep and /delay. They follow the system's clock: 15.6 ms a tick on Windows.</summary>
internal sealed class TimerWaits(TimeSpan delay)
{
    private readonly TimeCounter _achieved = new();

    public TimeSpan Delay => delay;

    public TimeTotal Achieved => _achieved.Total;

    public void Add(TimeSpan began) => _achieved.Add(Clock.Now - began);
}
