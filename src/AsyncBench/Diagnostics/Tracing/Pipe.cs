using System.Diagnostics.Tracing;
using System.Net.Sockets;
using Microsoft.Diagnostics.NETCore.Client;

namespace AsyncBench.Diagnostics.Tracing;

/// <summary>The process did not answer a diagnostics call, or went away during it.</summary>
internal sealed class PipeException(bool isTimeout)
    : Exception(isTimeout ? "it did not answer in time" : "it closed the connection")
{
    public bool IsTimeout => isTimeout;
}

/// <summary>Calls to another process's EventPipe. Each has a deadline, and no trace outlasts its call.</summary>
internal static class Pipe
{
    public static readonly TimeSpan Deadline = TimeSpan.FromSeconds(8);

    /// <summary>
    /// A provider with no events of its own, for a trace that is wanted only for what the runtime writes at its end.
    /// </summary>
    public static readonly EventPipeProvider Nothing = new("AsyncBench-Nothing", EventLevel.Critical);

    // The buffer is taken from the watched process as it fills. A burst of 2,000 deep stacks needs a few MB.
    private const int BufferMegabytes = 64;

    public static T Call<T>(
        Func<CancellationToken, Task<T>> call,
        CancellationToken cancellation,
        TimeSpan? deadline = null
    )
    {
        using var limit = CancellationTokenSource.CreateLinkedTokenSource(cancellation);
        limit.CancelAfter(deadline ?? Deadline);
        try
        {
            return call(limit.Token).WaitAsync(limit.Token).GetAwaiter().GetResult();
        }
        catch (Exception fault) when (IsBroken(fault))
        {
            cancellation.ThrowIfCancellationRequested();
            throw new PipeException(limit.IsCancellationRequested);
        }
    }

    public static void Call(
        Func<CancellationToken, Task> call,
        CancellationToken cancellation,
        TimeSpan? deadline = null
    ) =>
        Call(
            async token =>
            {
                await call(token);
                return true;
            },
            cancellation,
            deadline
        );

    /// <param name="rundown">
    /// Whether the trace ends with the names and addresses of all methods. That takes the process a while.
    /// </param>
    public static EventPipeSession Start(
        DiagnosticsClient client,
        EventPipeProvider[] providers,
        bool rundown,
        CancellationToken cancellation
    ) => Call(token => client.StartEventPipeSessionAsync(providers, rundown, BufferMegabytes, token), cancellation);

    /// <summary>
    /// Traces for a moment, and reads the whole trace. Closing the connection ends it too, should the stop not get
    /// through.
    /// </summary>
    public static void Trace(
        DiagnosticsClient client,
        EventPipeProvider provider,
        TimeSpan length,
        Action<EventPipeSession> read,
        CancellationToken cancellation,
        bool rundown = false
    )
    {
        using var trace = Start(client, [provider], rundown, cancellation);

        // The stop returns only once everything is written, so the reading cannot wait for it.
        var reading = Task.Run(() => read(trace), CancellationToken.None);
        Thread.Sleep(length);
        Call(token => Task.WhenAll(trace.StopAsync(token), reading), cancellation, rundown ? 2 * Deadline : Deadline);
    }

    /// <summary>
    /// The ways in which a connection that breaks shows, in the client library and in the trace's parser.
    /// </summary>
    public static bool IsBroken(Exception fault) =>
        fault
            is DiagnosticsClientException
                or IOException
                or SocketException
                or OperationCanceledException
                or TimeoutException
                or ObjectDisposedException
                or UnauthorizedAccessException
                or FormatException
                or FastSerialization.SerializationException;
}
