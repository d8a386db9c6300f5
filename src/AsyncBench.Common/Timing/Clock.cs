using System.Diagnostics;

namespace AsyncBench.Common.Timing;

/// <summary>The monotonic clock behind every measurement. A moment is the time since the clock's first use.</summary>
public static class Clock
{
    private static readonly long Origin = Stopwatch.GetTimestamp();

    public static TimeSpan Now => Stopwatch.GetElapsedTime(Origin);
}
