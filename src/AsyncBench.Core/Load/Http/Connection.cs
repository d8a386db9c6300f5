using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Cryptography.X509Certificates;

namespace AsyncBench.Core.Load.Http;

/// <summary>A socket and the stream over it, plain or TLS.</summary>
internal sealed class Connection(IPEndPoint address) : IDisposable
{
    private readonly Socket _socket = new(address.AddressFamily, SocketType.Stream, ProtocolType.Tcp)
    {
        NoDelay = true,
    };

    public Stream Stream { get; private set; } = Stream.Null;

    /// <summary>An idle connection has nothing to read. If it has, the server has closed it.</summary>
    public bool WasClosed => _socket.Poll(0, SelectMode.SelectRead);

    public async Task OpenAsync(Request request)
    {
        await _socket.ConnectAsync(address);
        Stream = new NetworkStream(_socket);
        if (request.Url.Scheme == Uri.UriSchemeHttps)
        {
            var tls = new SslStream(Stream);
            Stream = tls;

            // Checking a certificate may block, which the thread that polls the sockets must not.
            await Task.Run(() =>
                tls.AuthenticateAsClientAsync(
                    new SslClientAuthenticationOptions
                    {
                        TargetHost = request.Url.IdnHost,
                        ApplicationProtocols = [SslApplicationProtocol.Http11],
                        CertificateRevocationCheckMode = X509RevocationMode.NoCheck,
                        RemoteCertificateValidationCallback = (_, _, _, errors) =>
                            errors == SslPolicyErrors.None || request.Insecure
                                ? true
                                : throw new UntrustedCertificateException(),
                    }
                )
            );
        }
    }

    /// <summary>Fails the call in progress. Any thread may call it.</summary>
    public void Abort() => _socket.Dispose();

    public void Dispose()
    {
        Abort();
        Stream.Dispose();
    }
}

internal sealed class UntrustedCertificateException : System.Security.Authentication.AuthenticationException;
