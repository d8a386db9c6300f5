using System.Net;
using System.Net.Http.Headers;
using System.Net.Security;
using System.Text;
using AsyncBench.Common;
using AsyncBench.Core.Results;

namespace AsyncBench.Scanning.Requests;

/// <summary>Sends a scan's requests, with cookies. It uses no proxy, and follows no redirect.</summary>
/// <param name="service">The address that gets <paramref name="headers"/>.</param>
/// <param name="headers">Those of <c>-H</c>, which replace a request's own.</param>
internal sealed class ScanClient(Uri service, IReadOnlyList<Header> headers, bool acceptsAnyCertificate) : IDisposable
{
    public static readonly TimeSpan Timeout = TimeSpan.FromSeconds(10);

    private readonly HttpClient _client = new(new SocketsHttpHandler
    {
        UseProxy = false,
        AllowAutoRedirect = false,
        AutomaticDecompression = DecompressionMethods.All,
        SslOptions = new SslClientAuthenticationOptions
        {
            RemoteCertificateValidationCallback = (_, _, _, errors) =>
                errors == SslPolicyErrors.None || acceptsAnyCertificate,
        },
    });

    public static string OriginOf(Uri url) => $"{url.Scheme}://{url.Authority}";

    /// <param name="keptBytes">How much of the reply's body to keep.</param>
    /// <exception cref="NoReplyException">It timed out, or its connection failed.</exception>
    public Exchange Send(Message message, int keptBytes, CancellationToken cancellation)
    {
        using var limit = CancellationTokenSource.CreateLinkedTokenSource(cancellation);
        limit.CancelAfter(Timeout);
        try
        {
            return SendAsync(message, keptBytes, limit.Token).GetAwaiter().GetResult();
        }
        catch (HttpRequestException fault) when (fault.HttpRequestError == HttpRequestError.SecureConnectionError)
        {
            throw UserException.CouldNotMeasure(
                $"The TLS handshake with {message.Url.Authority} failed. For a development certificate, add -k.");
        }
        catch (Exception fault)
            when (fault is HttpRequestException or IOException or InvalidDataException or OperationCanceledException)
        {
            cancellation.ThrowIfCancellationRequested();
            throw new NoReplyException(limit.IsCancellationRequested ? NoReply.TimedOut : NoReply.ConnectionFailed);
        }
    }

    public void Dispose() => _client.Dispose();

    private static async Task<string> ReadBodyAsync(HttpContent content, int keptBytes, CancellationToken cancellation)
    {
        await using var body = await content.ReadAsStreamAsync(cancellation);
        var start = new byte[keptBytes];
        var length = await body.ReadAtLeastAsync(start, keptBytes, throwOnEndOfStream: false, cancellation);
        await body.CopyToAsync(Stream.Null, cancellation);
        using var reader = new StreamReader(new MemoryStream(start, 0, length));
        return await reader.ReadToEndAsync(cancellation);
    }

    private static IEnumerable<Header> Flatten(HttpHeaders received) =>
        received.NonValidated.Select(header => new Header(header.Key, $"{header.Value}"));

    private async Task<Exchange> SendAsync(Message message, int keptBytes, CancellationToken cancellation)
    {
        using var request = ToRequest(message);
        using var reply = await _client.SendAsync(request, HttpCompletionOption.ResponseHeadersRead, cancellation);
        var isStream = reply.Content.Headers.ContentType?.MediaType == "text/event-stream";
        var body = isStream ? "" : await ReadBodyAsync(reply.Content, keptBytes, cancellation);
        List<Header> received = [.. Flatten(reply.Headers), .. Flatten(reply.Content.Headers)];
        return new Exchange(message, (int)reply.StatusCode, received, body) { IsStream = isStream };
    }

    private HttpRequestMessage ToRequest(Message message)
    {
        var request = new HttpRequestMessage(new HttpMethod(message.Method), message.Url) { Version = message.Version };

        // HttpClient sends a request without content again if its connection drops.
        if (message.Body is not null || message.Method is not ("GET" or "HEAD"))
        {
            request.Content = new ByteArrayContent(Encoding.UTF8.GetBytes(message.Body ?? ""));
        }

        var added = OriginOf(message.Url) == OriginOf(service) ? headers : [];
        var replaced = added.Select(header => header.Name).ToHashSet(StringComparer.OrdinalIgnoreCase);
        var own = message.Headers.Where(header => !replaced.Contains(header.Name));
        foreach (var (name, value) in own.Concat(added))
        {
            var isSetByBody = name.ToUpperInvariant() is "CONTENT-LENGTH" or "TRANSFER-ENCODING";
            if (!isSetByBody && !request.Headers.TryAddWithoutValidation(name, value))
            {
                request.Content?.Headers.TryAddWithoutValidation(name, value);
            }
        }

        return request;
    }
}

internal sealed class NoReplyException(NoReply reason) : Exception($"{reason}")
{
    public NoReply Reason => reason;
}
