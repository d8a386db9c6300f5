using System.Diagnostics.Tracing;
using System.Net.Sockets;
using System.Runtime.CompilerServices;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Tracing;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>The process did not answer a diagnostics call, or went away during it.</summary>
internal sealed class EventPipeException(bool isTimeout)
    : Exception(isTimeout ? "it did not answer in time" : "it closed the connection")
{
    public bool IsTimeout => isTimeout;
}

/// <summary>
/// Calls to another process's EventPipe. Each has a timeout, and fails with <see cref="EventPipeException"/>.
/// </summary>
internal static class EventPipe
{
    public static readonly TimeSpan Timeout = TimeSpan.FromSeconds(8);

    /// <summary>A rundown lists every method of the process, which can take seconds.</summary>
    private static readonly TimeSpan RundownTimeout = 2 * Timeout;

    /// <summary>A provider with no events, for a trace that is wanted only for what comes at its end.</summary>
    private static readonly EventPipeProvider NoEvents = new("AsyncBench-Nothing", EventLevel.Critical);

    private const string Endpoint =
        "Microsoft.Diagnostics.NETCore.Client.PidIpcEndpoint, Microsoft.Diagnostics.NETCore.Client";

    /// <summary>The keywords of a rundown for which none are given.</summary>
    private const long UsualRundown = 0x80020139;

    /// <summary>The watched process allocates it as it fills. A burst of 2,000 deep stacks needs a few MB.</summary>
    private const int BufferMegabytes = 24;

    /// <summary>A rundown is buffered whole, at up to a kilobyte for each method.</summary>
    private const int RundownBufferMegabytes = 512;

    /// <summary>
    /// A client that is given only the process's id lists all temporary files or pipes before each call. With 5,000 of
    /// them that took 4 ms, and so made a burst of 2 ms three times as long.
    /// </summary>
    public static DiagnosticsClient Connect(int processId, CancellationToken cancellation) =>
        Ask(
            token => DiagnosticsClientConnector.FromDiagnosticPort($"{AddressOf(null, processId)},connect", token),
            cancellation).Instance;

    /// <summary>For a call that the recording can do without, and that may be cancelled as it ends.</summary>
    public static void IfAnswered(Action call)
    {
        try
        {
            call();
        }
        catch (Exception fault) when (fault is EventPipeException or OperationCanceledException)
        {
            // The trace that runs throughout tells whether the process has gone. Too little data gives no verdict.
        }
    }

    public static void Call(Func<CancellationToken, Task> call, TimeSpan timeout, CancellationToken cancellation)
    {
        using var limit = CancellationTokenSource.CreateLinkedTokenSource(cancellation);
        limit.CancelAfter(timeout);
        try
        {
            call(limit.Token).WaitAsync(limit.Token).GetAwaiter().GetResult();
        }
        catch (Exception fault) when (IsBrokenConnection(fault))
        {
            cancellation.ThrowIfCancellationRequested();
            throw new EventPipeException(isTimeout: limit.IsCancellationRequested);
        }
    }

    public static T Ask<T>(Func<CancellationToken, Task<T>> call, CancellationToken cancellation)
    {
        T answer = default!;
        Call(async token => answer = await call(token), Timeout, cancellation);
        return answer;
    }

    /// <param name="withStacks">
    /// Whether the process walks the stack for each event, which is most of an event's cost.
    /// </param>
    public static EventPipeSession Start(
        Attachment process,
        EventPipeProvider[] providers,
        bool withStacks,
        CancellationToken cancellation)
    {
        var walksStacks = withStacks || !process.Info.CanTraceWithoutStacks;
        var settings =
            new EventPipeSessionConfiguration(providers, BufferMegabytes, requestRundown: false, walksStacks);
        return Ask(token => process.Client.StartEventPipeSessionAsync(settings, token), cancellation);
    }

    /// <summary>Reads the names and addresses of all of a process's methods.</summary>
    /// <returns>The number of events that were lost.</returns>
    public static int ReadRundown(
        DiagnosticsClient client,
        long moreKeywords,
        Action<TraceEventSource> listen,
        CancellationToken cancellation)
    {
        var keywords = UsualRundown | moreKeywords;
        var settings = new EventPipeSessionConfiguration([NoEvents], RundownBufferMegabytes, keywords);
        using var trace = Ask(token => client.StartEventPipeSessionAsync(settings, token), cancellation);

        // The stop returns only once everything is written, so the reading cannot wait for it.
        var reading = Task.Run(Read, CancellationToken.None);
        Call(token => Task.WhenAll(trace.StopAsync(token), reading), RundownTimeout, cancellation);
        return reading.Result;

        int Read()
        {
            using var events = new EventPipeEventSource(trace.EventStream);
            listen(events);
            events.Process();
            return events.EventsLost;
        }
    }

    [UnsafeAccessor(UnsafeAccessorKind.StaticMethod, Name = "GetDefaultAddress")]
    private static extern string AddressOf([UnsafeAccessorType(Endpoint)] object? type, int processId);

    /// <summary>What the client library and the trace's parser throw when the connection breaks.</summary>
    private static bool IsBrokenConnection(Exception fault) =>
        fault is DiagnosticsClientException
            or IOException
            or SocketException
            or OperationCanceledException
            or TimeoutException
            or ObjectDisposedException
            or UnauthorizedAccessException
            or FormatException
            or FastSerialization.SerializationException;
}
