using System.Runtime.CompilerServices;
using AsyncBench.Diagnostics.Sources.Events;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Etlx;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>
/// A trace that stays open, and is read on a thread of its own. It has no rundown, which a process that shuts down
/// would have to write first, however long its reader took.
/// </summary>
internal sealed class OpenTrace : IDisposable
{
    private readonly EventPipeSession _session;
    private readonly Task _reading;
    private volatile TraceEventSource? _rawEvents;

    private OpenTrace(EventPipeSession session, Action<OpenTrace> read)
    {
        _session = session;
        _reading = Task.Factory.StartNew(() => read(this), TaskCreationOptions.LongRunning);
    }

    public bool HasEnded => _reading.IsCompleted;

    public bool HasLostEvents => _rawEvents?.EventsLost > 0;

    /// <exception cref="EventPipeException">The process did not answer.</exception>
    public static OpenTrace Start(
        Attachment process,
        EventPipeProvider[] providers,
        Action<TraceEventSource> listen,
        CancellationToken cancellation) =>
        new(EventPipe.Start(process, providers, withStacks: false, cancellation), trace => trace.Read(listen));

    /// <param name="listenToEventSources">The events of an <c>EventSource</c> come apart, and without stacks.</param>
    /// <exception cref="EventPipeException">The process did not answer.</exception>
    public static OpenTrace StartWithStacks(
        Attachment process,
        EventPipeProvider[] providers,
        Action<TraceEventSource, StackReader> listen,
        CancellationToken cancellation,
        Action<TraceEventSource>? listenToEventSources = null)
    {
        var session = EventPipe.Start(process, providers, withStacks: true, cancellation);
        return new OpenTrace(session, trace => trace.ReadWithStacks(process, listen, listenToEventSources));
    }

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

    /// <summary>Only a TraceLog gives stacks, and only the source inside it knows of lost events.</summary>
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "rawEventSourceToConvert")]
    private static extern ref TraceEventDispatcher RawEventsOf(TraceLog log);

    private Task StopAsync(CancellationToken cancellation) =>
        HasEnded ? _reading : Task.WhenAll(_session.StopAsync(cancellation), _reading);

    private void Read(Action<TraceEventSource> listen)
    {
        using var events = PromptEvents.Open(_session.EventStream);
        _rawEvents = events;
        listen(events);
        events.Process();
    }

    private void ReadWithStacks(
        Attachment process,
        Action<TraceEventSource, StackReader> listen,
        Action<TraceEventSource>? listenToEventSources)
    {
        using var events = TraceLog.CreateFromEventPipeSession(_session);
        _rawEvents = RawEventsOf(events.TraceLog);
        listenToEventSources?.Invoke(_rawEvents);
        listen(events, new StackReader(events.TraceLog, process.KnownStacks));
        events.Process();
    }
}
