using System.Runtime.CompilerServices;
using Microsoft.Diagnostics.Tracing;

namespace AsyncBench.Diagnostics.Sources;

/// <summary>Events are read well after they happen, so each is placed by its own time.</summary>
internal static class TraceClock
{
    /// <summary>
    /// A moment on the <c>Clock</c> of the traced process's machine. The runtime stamps its events with that counter,
    /// which no change of the time of day affects.
    /// </summary>
    public static TimeSpan Moment(this TraceEvent data) =>
#pragma warning disable CS0618 // TraceEvent only discourages it, in favour of the time of day.
        new((long)(data.TimeStampQPC * ((double)TimeSpan.TicksPerSecond / FrequencyOf(data.Source))));
#pragma warning restore CS0618

    /// <summary>The counter's ticks in a second, which differ from system to system.</summary>
    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "get_QPCFreq")]
    private static extern long FrequencyOf(TraceEventSource source);
}
