using System.Net.Sockets;
using System.Security.Authentication;
using AsyncBench.Common.Hosting;
using AsyncBench.Core.Load.Http;

namespace AsyncBench.Core.Load;

/// <summary>The causes by which failed requests are counted. None holds text from the server.</summary>
public static class Failures
{
    public const string TimedOut = "timed out";
    public const string Unfinished = "unfinished";
    public const string Refused = "connection refused";
    public const string Reset = "connection reset";
    public const string Closed = "connection closed before the reply ended";
    public const string Untrusted = "certificate not trusted";
    public const string Handshake = "TLS handshake failed";
    public const string TooManyFiles = "too many open files";

    private static readonly string[] Statuses = [.. Enumerable.Range(0, 1000).Select(status => $"HTTP {status}")];

    /// <summary>What to do about a cause, where there is something to say.</summary>
    public static string? Advice(string cause) =>
        cause switch
        {
            Refused => "The server has stopped, or does not listen there.",
            Untrusted => "For a development certificate, add -k.",
            Handshake => "If that port serves plain HTTP, write http://.",
            TooManyFiles => OpenFiles.Advice,
            "HTTP 301" or "HTTP 302" or "HTTP 303" or "HTTP 307" or "HTTP 308" =>
                "Redirects are not followed: load the address that it points to.",
            "HTTP 401" or "HTTP 403" => "Send credentials, as in -H \"Authorization: Bearer ...\".",
            "HTTP 415" => "Name the body's type, as in -H \"Content-Type: application/json\".",
            _ => null,
        };

    /// <summary>Null for a success, which is 2xx and nothing else.</summary>
    internal static string? OfStatus(int status) => status is >= 200 and < 300 ? null : Statuses[status];

    /// <summary>Null for an exception that no server can cause.</summary>
    internal static string? Of(Exception fault) =>
        fault switch
        {
            InvalidDataException => $"invalid reply: {fault.Message}",
            UntrustedCertificateException => Untrusted,
            AuthenticationException => Handshake,
            IOException { InnerException: SocketException cause } => Of(cause),
            IOException or ObjectDisposedException => Closed,
            SocketException socket => socket.SocketErrorCode switch
            {
                SocketError.ConnectionRefused => Refused,
                SocketError.ConnectionReset
                or SocketError.ConnectionAborted
                or SocketError.Shutdown
                or SocketError.NotConnected => Reset,
                SocketError.TooManyOpenSockets => TooManyFiles,
                SocketError.AddressNotAvailable
                or SocketError.AddressAlreadyInUse
                or SocketError.NoBufferSpaceAvailable => "out of local ports",
                var other => $"socket error {other}",
            },
            _ => null,
        };
}
