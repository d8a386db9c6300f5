using System.Diagnostics;
using Microsoft.Diagnostics.Tracing;

namespace AsyncBench.Diagnostics.Sources;

/// <summary>Events are read well after they happen, so each is placed by its own time.</summary>
internal static class TraceClock
{
    /// <summary>
    /// A moment on the <c>Clock</c>. A runtime on this machine stamps its events with the same counter, which no change
    /// of the time of day affects.
    /// </summary>
    public static TimeSpan Moment(this TraceEvent data) =>
#pragma warning disable CS0618 // TraceEvent only discourages it, in favour of the time of day.
        Stopwatch.GetElapsedTime(startingTimestamp: 0, data.TimeStampQPC);
#pragma warning restore CS0618
}
