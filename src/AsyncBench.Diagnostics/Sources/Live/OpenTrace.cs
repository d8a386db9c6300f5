using AsyncBench.Diagnostics.Sources.Events;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Tracing;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>
/// A trace that stays open, and is read on a thread of its own. It has no rundown, which a process that shuts down
/// would have to write first, however long its reader took.
/// </summary>
internal sealed class OpenTrace : IDisposable
{
    private readonly EventPipeSession _session;
    private readonly Task _reading;
    private volatile TraceEventSource? _events;

    private OpenTrace(EventPipeSession session, Action<TraceEventSource> listen)
    {
        _session = session;
        _reading = Task.Factory.StartNew(() => Read(listen), TaskCreationOptions.LongRunning);
    }

    public bool HasEnded => _reading.IsCompleted;

    public bool HasLostEvents => _events?.EventsLost > 0;

    /// <exception cref="EventPipeException">The process did not answer.</exception>
    public static OpenTrace Start(
        Attachment process,
        EventPipeProvider[] providers,
        Action<TraceEventSource> listen,
        CancellationToken cancellation) =>
        new(EventPipe.Start(process, providers, withStacks: false, cancellation), listen);

    /// <exception cref="EventPipeException">The process did not answer.</exception>
    public static OpenTrace StartWithStacks(
        Attachment process,
        EventPipeProvider[] providers,
        Action<TraceEventSource, StackReader> listen,
        CancellationToken cancellation) =>
        new(
            EventPipe.Start(process, providers, withStacks: true, cancellation),
            events => listen(events, process.Stacks));

    /// <summary>Ends the trace, and waits until all of it is read.</summary>
    /// <exception cref="EventPipeException">The process did not answer.</exception>
    public void Stop(CancellationToken cancellation) =>
        EventPipe.Call(StopAsync, EventPipe.Timeout, cancellation);

    /// <summary>The runtime takes a tenth of a second to end a trace, so all are ended at once.</summary>
    public static void StopAll(IEnumerable<OpenTrace> traces, TimeSpan timeout) =>
        EventPipe.IfAnswered(() => EventPipe.Call(
            token => Task.WhenAll(traces.Select(trace => trace.StopAsync(token))), timeout, CancellationToken.None));

    /// <summary>Closing the connection ends the trace, should the stop not have got through.</summary>
    public void Dispose() => _session.Dispose();

    private Task StopAsync(CancellationToken cancellation) =>
        HasEnded ? _reading : Task.WhenAll(_session.StopAsync(cancellation), _reading);

    private void Read(Action<TraceEventSource> listen)
    {
        using var events = PromptEvents.Open(_session.EventStream);
        _events = events;
        listen(events);
        events.Process();
    }
}
