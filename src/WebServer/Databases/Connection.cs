using System.Buffers.Text;
using System.Net;
using System.Net.Sockets;
using AsyncBench.Common.Hosting;
using AsyncBench.Common.Timing;

namespace WebServer.Databases;

/// <summary>
/// One connection to DbServer. No call has a timeout of its own: the pool's watchdog aborts the overdue ones.
/// </summary>
internal sealed class Connection(IPEndPoint address) : IDisposable
{
    private static readonly byte[] Command = "SELECT\n"u8.ToArray();

    private readonly byte[] _reply = new byte[16];
    private readonly Lock _gate = new();
    private Socket? _socket;
    private (TimeSpan Since, SelectMode For)? _wait;
    private TimeSpan? _missedDeadline;

    /// <summary>Whether the last command was answered in full, so that no reply is outstanding.</summary>
    public bool IsIdle { get; private set; }

    public void Open()
    {
        try
        {
            if (_socket is null)
            {
                CreateSocket().Connect(address);
            }
        }
        catch (Exception fault) when (fault is SocketException or ObjectDisposedException)
        {
            throw Failure("database unreachable", fault);
        }
    }

    public async ValueTask OpenAsync()
    {
        try
        {
            if (_socket is null)
            {
                await CreateSocket().ConnectAsync(address);
            }
        }
        catch (Exception fault) when (fault is SocketException or ObjectDisposedException)
        {
            throw Failure("database unreachable", fault);
        }
    }

    public int Query()
    {
        try
        {
            StartWaiting(SelectMode.SelectRead);
            _socket!.Send(Command);
            int length = 0,
                result;
            while (!TryFinish(_socket.Receive(_reply.AsSpan(length)), ref length, out result))
            {
                // The line came in pieces.
            }

            return result;
        }
        catch (Exception fault) when (fault is SocketException or ObjectDisposedException)
        {
            throw Failure("database connection lost", fault);
        }
    }

    public async ValueTask<int> QueryAsync()
    {
        try
        {
            StartWaiting(SelectMode.SelectRead);
            await _socket!.SendAsync(Command.AsMemory());
            int length = 0,
                result;
            while (!TryFinish(await _socket.ReceiveAsync(_reply.AsMemory(length)), ref length, out result))
            {
                // The line came in pieces.
            }

            return result;
        }
        catch (Exception fault) when (fault is SocketException or ObjectDisposedException)
        {
            throw Failure("database connection lost", fault);
        }
    }

    /// <summary>
    /// An idle connection has nothing to read. If it has, the database has closed it or is talking out of turn.
    /// </summary>
    public bool IsSilent() => !_socket!.Poll(0, SelectMode.SelectRead);

    public void AbortIfOverdue(TimeSpan deadline)
    {
        lock (_gate)
        {
            // A ready socket means that the database did its part, and that the answer waits for a pool thread.
            if (_wait is { } wait && Clock.Now - wait.Since > deadline && !_socket!.Poll(0, wait.For))
            {
                _missedDeadline = deadline;
                Dispose();
            }
        }
    }

    public void Dispose()
    {
        lock (_gate)
        {
            _wait = null;
            _socket?.Dispose();
        }
    }

    private Socket CreateSocket()
    {
        _socket = new Socket(address.AddressFamily, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
        StartWaiting(SelectMode.SelectWrite);
        return _socket;
    }

    private void StartWaiting(SelectMode mode)
    {
        lock (_gate)
        {
            IsIdle = false;
            _wait = _missedDeadline is null ? (Clock.Now, mode) : null;
        }
    }

    private bool TryFinish(int received, ref int length, out int result)
    {
        length += received > 0 ? received : throw new SocketException((int)SocketError.ConnectionReset);
        var reply = _reply.AsSpan(0, length);
        result = 0;
        if (!reply.Contains((byte)'\n') && length < _reply.Length)
        {
            return false;
        }

        if (
            !Utf8Parser.TryParse(reply, out result, out var digits)
            || reply[digits..] is not ([(byte)'\n'] or [(byte)'\r', (byte)'\n'])
        )
        {
            throw new UnavailableException(
                "database answered nonsense",
                $"the reply from {address} is not one number. Is that DbServer?"
            );
        }

        lock (_gate)
        {
            _wait = null;
            IsIdle = _missedDeadline is null;
        }

        return true;
    }

    private UnavailableException Failure(string cause, Exception fault) =>
        _missedDeadline is { } deadline
            ? new UnavailableException(
                "database timed out",
                $"{address} did not answer within {Duration.Format(deadline)}."
            )
            : new UnavailableException(
                cause,
                $"{address}: "
                    + $"{Network.Explain((fault as SocketException)?.SocketErrorCode ?? SocketError.OperationAborted)}"
            );
}
