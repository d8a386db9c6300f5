using AsyncBench.Common.Timing;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Sources.Events;
using AsyncBench.Diagnostics.Stacks;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Tracing;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>
/// Makes a <see cref="Recording"/> of every wait in a process, however short. It keeps the profiler on, which slows the
/// process, so it suits a scan and not a measurement. The recording's times are moments on the <c>Clock</c>.
/// </summary>
public sealed class WaitRecorder : IDisposable
{
    private readonly Attachment _process;
    private readonly TimeProvider _time;
    private readonly WaitLog _waits = new();
    private readonly SampleRuns _samples = new();
    private readonly RequestLog _requests = new();
    private readonly RuntimeTrace _runtime;
    private readonly OpenTrace _trace;
    private readonly SleepChecks _sleeps;

    private WaitRecorder(Attachment process, TimeProvider time, CancellationToken cancellation)
    {
        _process = process;
        _time = time;
        _runtime = new RuntimeTrace(process, cancellation);
        EventPipeProvider[] providers = [WaitLog.Provider, StackSampler.Profiler, .. RequestLog.Providers];
        _trace = OpenTrace.StartWithStacks(process, providers, Listen, cancellation);
        _runtime.FetchNames(process, cancellation);
        _sleeps = new SleepChecks(process.LocalId, time);
    }

    public bool HasEnded => _trace.HasEnded;

    public static WaitRecorder Start(Attachment process, TimeProvider time, CancellationToken cancellation) =>
        process.Watch(() => new WaitRecorder(process, time, cancellation));

    /// <summary>Ends the tracing, and gives what it recorded.</summary>
    /// <param name="own">The patterns of <c>--own</c>.</param>
    public Recording Stop(IReadOnlyList<string> own)
    {
        _sleeps.Dispose();
        var end = _time.Moment();
        OpenTrace.StopAll([_trace, _runtime.Trace], EventPipe.Timeout);

        // A trace that is still being read would change under the analysis.
        var raw = new RawRecording(_process.Describe(), _runtime.Symbols, _process.Files())
        {
            Waits = HasEnded ? [.. _waits.Between(TimeSpan.MinValue, end), .. RunsThatMayWait()] : [],
            Requests = [_requests],
            Sleeps = _sleeps.Log,
            HasLostEvents = _runtime.HasLostEvents || _trace.HasLostEvents || !HasEnded,
        };
        return raw.WithNames(origin: TimeSpan.Zero, own);
    }

    public void Dispose()
    {
        _sleeps.Dispose();
        _trace.Dispose();
        _runtime.Dispose();
    }

    /// <summary>
    /// Most runs of a cold process are the compiler's work, and naming thousands of stacks takes time.
    /// </summary>
    private IEnumerable<RawWait> RunsThatMayWait()
    {
        var addresses = _runtime.Symbols.MapAddresses();
        return _samples.Runs
            .GroupBy(run => run.Addresses)
            .Where(runs => runs.Any(run => _sleeps.Log.During(run).Asleep > 0) || IsInWaitingCode(runs.First()))
            .SelectMany(runs => runs);

        bool IsInWaitingCode(RawWait run) =>
            addresses.MethodAt(run.Addresses[0], run.From) is { } leaf && Waits.MayBeLeaf(leaf.Type);
    }

    private void Listen(TraceEventSource events, StackReader stacks)
    {
        _waits.Listen(events, stacks);
        _samples.Listen(events, stacks);
        _requests.Listen(events);
    }
}
