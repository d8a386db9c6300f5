using AsyncBench.Common.Timing;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.EventPipe;

namespace AsyncBench.Diagnostics.Sources.Events;

/// <summary>
/// Turns the samples of a profiler that stays on into waits: one for each run of samples in which a thread stood at
/// the same place outside managed code.
/// </summary>
internal sealed class SampleRuns
{
    /// <summary>Samples come each millisecond. A longer gap is a GC, or a thread without managed code.</summary>
    private static readonly TimeSpan MaxGap = TimeSpan.FromMilliseconds(4);

    private readonly Dictionary<int, (RawWait? Run, TimeSpan LastSample)> _byThread = [];
    private readonly List<RawWait> _ended = [];

    /// <summary>Read it once the trace has ended.</summary>
    public IEnumerable<RawWait> Runs => _ended.Concat(_byThread.Values.Select(thread => thread.Run).OfType<RawWait>());

    public void Listen(TraceEventSource events, StackReader stacks) =>
        new SampleProfilerTraceEventParser(events).ThreadSample += sample =>
        {
            var isOutsideManagedCode = sample.Type == ClrThreadSampleType.External;
            Add(sample.ThreadID, sample.Moment(), isOutsideManagedCode ? stacks.StackOf(sample) : null);
        };

    /// <summary>A run reaches halfway to the sample before it, and halfway to the one after.</summary>
    /// <param name="stack">Null while the thread runs managed code.</param>
    internal void Add(int threadId, TimeSpan at, ulong[]? stack)
    {
        var (run, lastSample) = _byThread.GetValueOrDefault(threadId, (null, at));
        if (run is { } same && same.Addresses == stack)
        {
            _byThread[threadId] = (same with { To = at, Samples = same.Samples + 1 }, at);
            return;
        }

        var halfGap = Duration.Min(at - lastSample, MaxGap) / 2;
        if (run is { } ended)
        {
            _ended.Add(ended with { To = lastSample + halfGap });
        }

        RawWait? next = stack is null ? null : new RawWait(threadId, at - halfGap, at, stack, Guid.Empty, Samples: 1);
        _byThread[threadId] = (next, at);
    }
}
