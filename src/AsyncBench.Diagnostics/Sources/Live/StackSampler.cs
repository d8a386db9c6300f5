using System.Diagnostics.Tracing;
using AsyncBench.Common.Timing;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Sources.Events;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.EventPipe;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>
/// Takes every thread's stack in a short burst: while on, the sample profiler stops the process each millisecond.
/// </summary>
internal sealed class StackSampler(Attachment process, LockOwners lockOwners, TimeProvider time)
{
    public static readonly EventPipeProvider Profiler =
        new(SampleProfilerTraceEventParser.ProviderName, EventLevel.Informational);

    private static readonly TimeSpan BurstLength = TimeSpan.FromMilliseconds(2);

    /// <summary>Passes on each sample of a trace of <see cref="Profiler"/>, as that is read.</summary>
    public static void Listen(TraceEventSource events, StackReader stacks, Action<RawSample> take) =>
        new SampleProfilerTraceEventParser(events).ThreadSample += sample =>
        {
            if (stacks.StackOf(sample) is { } stack)
            {
                take(new RawSample(sample.ThreadID, sample.Moment(), stack));
            }
        };

    /// <exception cref="EventPipeException">The process did not answer.</exception>
    public RawSnapshot Take(CancellationToken cancellation)
    {
        var before = ThreadStates.Read(process.LocalId);
        var at = time.Moment();
        lockOwners.Mark(at);
        var samples = Burst(cancellation);
        var until = time.Moment();
        lockOwners.Mark(until);
        var after = ThreadStates.Read(process.LocalId);
        return RawSnapshot.Of(at, until, samples, FactsOf);

        ThreadFacts FactsOf(int id) => ThreadStates.During(before.GetValueOrDefault(id), after.GetValueOrDefault(id));
    }

    private List<RawSample> Burst(CancellationToken cancellation)
    {
        List<RawSample> samples = [];
        using var sleep = new PreciseSleep();
        using var trace = OpenTrace.StartWithStacks(
            process, [Profiler], (events, stacks) => Listen(events, stacks, samples.Add), cancellation);
        sleep.Until(Clock.Now + BurstLength);
        trace.Stop(cancellation);
        return samples;
    }
}
