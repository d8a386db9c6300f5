using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Authentication;
using System.Security.Cryptography.X509Certificates;
using AsyncBench.Common.Timing;

namespace AsyncBench.Core.Load.Http;

/// <summary>
/// A worker's connection, plain or TLS, which can be opened again. No call has a timeout of its own: one sweep from
/// another thread aborts the overdue requests, which costs less than a timer for each.
/// </summary>
internal sealed class Connection(Request request, IPEndPoint address) : IDisposable
{
    /// <summary>
    /// Checking for a close takes a system call, which a connection that has just replied can go without.
    /// </summary>
    private static readonly TimeSpan CheckWhenIdleFor = TimeSpan.FromMilliseconds(1);

    /// <summary>No server's keep-alive timeout is shorter, so an earlier close is a fault of the server.</summary>
    private static readonly TimeSpan MinKeepAliveTimeout = TimeSpan.FromMilliseconds(100);

    /// <summary>
    /// A close that crossed the request arrives within a round trip. A later one came after the request.
    /// </summary>
    private static readonly TimeSpan MaxRoundTrip = TimeSpan.FromMilliseconds(100);

    /// <summary>Later than any limit, so that a connection without a request is never overdue.</summary>
    private static readonly TimeSpan NoRequest = TimeSpan.MaxValue;

    private readonly Lock _gate = new();
    private Socket? _socket;
    private TimeSpan _requestStarted = NoRequest;
    private TimeSpan _overdueBefore = TimeSpan.MinValue;
    private TimeSpan _idleSince;
    private TimeSpan? _reusedAt;

    public Stream Stream { get; private set; } = Stream.Null;

    public bool HasRequest => _requestStarted != NoRequest;

    public bool AwaitsReply => HasRequest && _socket is not null && FailedConnects == 0;

    /// <summary>The number of attempts to open it since the last that succeeded.</summary>
    public int FailedConnects { get; private set; }

    /// <returns>False if the request is overdue before it is sent, as one from a long backlog can be.</returns>
    public bool BeginRequest(TimeSpan started)
    {
        lock (_gate)
        {
            _requestStarted = started;
            return started >= _overdueBefore;
        }
    }

    /// <returns>Whether the request was overdue.</returns>
    public bool EndRequest(TimeSpan now)
    {
        lock (_gate)
        {
            var wasOverdue = _requestStarted < _overdueBefore;
            _requestStarted = NoRequest;
            _idleSince = now;
            return wasOverdue;
        }
    }

    /// <summary>Fails the request in progress if it started before the limit. Any thread may call it.</summary>
    public void AbortIfStartedBefore(TimeSpan limit)
    {
        Socket? overdue = null;
        lock (_gate)
        {
            _overdueBefore = limit;
            if (_requestStarted < limit)
            {
                overdue = _socket;
                _socket = null;
            }
        }

        overdue?.Dispose();
    }

    /// <summary>Whether the connection is open, as far as can be told before a request goes out.</summary>
    public bool TryReuse(TimeSpan now)
    {
        if (_socket is not { } socket)
        {
            return false;
        }

        _reusedAt = now;
        if (request.IsSafeToResend && now - _idleSince < CheckWhenIdleFor)
        {
            return true;
        }

        // An idle connection has nothing to read. If it has, the server has closed it.
        return !socket.Poll(0, SelectMode.SelectRead);
    }

    /// <summary>
    /// Whether the failure just now is the server's keep-alive timeout, which crossed with the request.
    /// </summary>
    public bool LostKeepAliveRace()
    {
        var wasAborted = _socket is null;
        if (wasAborted || _reusedAt is not { } sentAt)
        {
            return false;
        }

        return sentAt - _idleSince >= MinKeepAliveTimeout && Clock.Now - sentAt <= MaxRoundTrip;
    }

    public async Task OpenAsync()
    {
        Close();
        _reusedAt = null;
        FailedConnects++;
        var socket = new Socket(address.AddressFamily, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
        lock (_gate)
        {
            _socket = socket;
            ObjectDisposedException.ThrowIf(_requestStarted < _overdueBefore, socket);
        }

        await socket.ConnectAsync(address);
        Stream = new NetworkStream(socket);
        if (request.UsesTls)
        {
            var tls = new SslStream(Stream);
            Stream = tls;

            // Checking a certificate may block, which the thread that polls the sockets must not.
            await Task.Run(() => tls.AuthenticateAsClientAsync(TlsOptions()));
        }

        FailedConnects = 0;
    }

    public void Close()
    {
        Interlocked.Exchange(ref _socket, null)?.Dispose();
        Stream.Dispose();
    }

    public void Dispose() => Close();

    private SslClientAuthenticationOptions TlsOptions() =>
        new()
        {
            TargetHost = request.Url.IdnHost,
            ApplicationProtocols = [SslApplicationProtocol.Http11],
            CertificateRevocationCheckMode = X509RevocationMode.NoCheck,
            RemoteCertificateValidationCallback = CheckCertificate,
        };

    /// <summary>
    /// Throws instead of returning false, so that this failure can be told from those of the handshake.
    /// </summary>
    private bool CheckCertificate(object sender, X509Certificate? certificate, X509Chain? chain, SslPolicyErrors errors)
    {
        var isAccepted = errors == SslPolicyErrors.None || request.Insecure;
        if (!isAccepted)
        {
            throw new UntrustedCertificateException();
        }

        return isAccepted;
    }
}

internal sealed class UntrustedCertificateException : AuthenticationException;
