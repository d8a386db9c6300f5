using AsyncBench.Common.Timing;
using AsyncBench.Core.Load.Http;

namespace AsyncBench.Core.Load;

/// <summary>
/// The measured loop: one connection, one request at a time. It sends, times and counts, and allocates nothing to do
/// so.
/// </summary>
internal sealed class Worker(LoadRun run, int index) : IDisposable
{
    /// <summary>
    /// A worker that never has to wait would keep its thread, and with it the other workers' replies.
    /// </summary>
    private const int MostReadsWithoutWaiting = 64;

    /// <summary>
    /// The rest after a connection failed, so that a dead server does not turn the loop into a flood of connects.
    /// </summary>
    private static readonly TimeSpan Backoff = TimeSpan.FromMilliseconds(100);

    private readonly Alarm _alarm = new(run.Timer);
    private readonly ReplyParser _reply = new(toHead: run.Request.Method == "HEAD");
    private readonly Lock _gate = new();
    private byte[] _buffer = new byte[1024];
    private Connection? _connection;
    private TimeSpan? _inFlightSince;
    private string? _abortedAs;

    public bool IsBusy => _inFlightSince is not null;

    public async Task RunAsync()
    {
        var (ready, done, readsWithoutWaiting) = (Clock.Now, 0L, 0);
        while (run.Pacer.Next(index, done, ready) is { } due)
        {
            // The first request always goes through the timer, so that starting a worker never holds up its starter.
            var waits = done == 0 || due > Clock.Now;
            if (waits)
            {
                await _alarm.WaitUntilAsync(due);
            }

            if (Begin(due, isTimed: waits && done > 0) is not { } outcome)
            {
                break;
            }

            // A server may close an idle connection. A request that must not go twice checks for that every time.
            var checkFirst = waits || !run.Request.IsSafe;
            while (outcome.Failure is null && !outcome.Replied)
            {
                var isReused = false;
                try
                {
                    isReused = _connection is not null && !(checkFirst && _connection.WasClosed);
                    var stream = (isReused ? _connection! : await ConnectAsync()).Stream;
                    _reply.Reset();
                    await stream.WriteAsync(run.Request.Bytes);
                    outcome.BytesSent = run.Request.Bytes.Length;
                    while (!outcome.Replied)
                    {
                        var read = stream.ReadAsync(_buffer);
                        readsWithoutWaiting = read.IsCompleted ? readsWithoutWaiting + 1 : 0;
                        if (readsWithoutWaiting > MostReadsWithoutWaiting)
                        {
                            readsWithoutWaiting = 0;
                            await Task.Yield();
                        }

                        Take(await read, ref outcome);
                    }
                }
                catch (Exception fault) when (Failures.Of(fault) is { } cause)
                {
                    // The server may also close it just as the request goes out. A safe request then goes again.
                    Disconnect();
                    var resend =
                        isReused
                        && outcome.BytesReceived == 0
                        && run.Request.IsSafe
                        && Volatile.Read(ref _abortedAs) is null;
                    outcome.Resent |= resend;
                    outcome.Failure = resend ? null : cause;
                }
            }

            ready = End(ref outcome);
            done++;
        }
    }

    /// <summary>Ends the request in flight with the given cause, if it began before <paramref name="limit"/>.</summary>
    public void AbortIfOlderThan(TimeSpan limit, string cause)
    {
        Connection? connection = null;
        lock (_gate)
        {
            if (_inFlightSince < limit && _abortedAs is null)
            {
                (_abortedAs, connection) = (cause, _connection);
            }
        }

        connection?.Abort();
    }

    public void Dispose() => Disconnect();

    /// <summary>The start of the request's outcome, or null if the worker is done.</summary>
    private Outcome? Begin(TimeSpan due, bool isTimed)
    {
        var now = Clock.Now;
        var keepsSchedule = run.Pacer.KeepsSchedule;
        var outcome = new Outcome { Since = keepsSchedule ? due : now };
        if (!run.Pacer.TryBegin(out var needsWorker))
        {
            return null;
        }

        lock (_gate)
        {
            if (run.StoppedAt is { } stopped)
            {
                // A schedule's backlog is still owed, and counts as unfinished.
                return keepsSchedule && due <= stopped ? outcome with { Failure = Failures.Unfinished } : null;
            }

            _inFlightSince = outcome.Since;
        }

        if (needsWorker)
        {
            run.AddWorker();
        }

        outcome.Lateness = keepsSchedule || isTimed ? now - due : null;
        outcome.Failure = now - outcome.Since > run.Timeout ? Failures.TimedOut : null;
        return outcome;
    }

    private async Task<Connection> ConnectAsync()
    {
        Disconnect();
        var connection = new Connection(run.Address);
        lock (_gate)
        {
            _connection = connection;
            ObjectDisposedException.ThrowIf(_abortedAs is not null, connection);
        }

        await connection.OpenAsync(run.Request);
        return connection;
    }

    private void Take(int received, ref Outcome outcome)
    {
        outcome.BytesReceived += received;
        outcome.Replied =
            received > 0 ? _reply.Read(_buffer.AsSpan(0, received))
            : _reply.EndsAtClose && Volatile.Read(ref _abortedAs) is null ? true
            : throw new EndOfStreamException();
        outcome.Failure = outcome.Replied ? Failures.OfStatus(_reply.Status) : null;

        // Large replies earn a larger buffer, and so fewer system calls.
        if (received == _buffer.Length && received < run.LargestBuffer)
        {
            _buffer = new byte[Math.Min(received * 4, run.LargestBuffer)];
        }
    }

    /// <returns>The moment from which the worker is free.</returns>
    private TimeSpan End(ref Outcome outcome)
    {
        string? abortedAs;
        lock (_gate)
        {
            (abortedAs, _abortedAs, _inFlightSince) = (_abortedAs, null, null);
        }

        var now = Clock.Now;
        outcome.Ended = outcome.Replied || run.StoppedAt is not { } stopped || stopped < outcome.Since ? now : stopped;
        outcome.Failure =
            outcome.Ended - outcome.Since > run.Timeout ? Failures.TimedOut
            : outcome.Replied ? outcome.Failure
            : abortedAs ?? outcome.Failure;
        run.Record(outcome);

        if (abortedAs is not null || (outcome.Replied && !_reply.KeepAlive))
        {
            Disconnect();
        }

        return outcome.Replied || abortedAs is not null || run.Pacer.KeepsSchedule ? now : now + Backoff;
    }

    private void Disconnect()
    {
        _connection?.Dispose();
        _connection = null;
    }
}
