using System.Buffers;
using System.Text;
using System.Text.RegularExpressions;
using AsyncBench.Common;
using AsyncBench.Common.Net;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Load.Http;

/// <summary>
/// A request as it goes on the wire, built once. It may hold secrets, so it is never printed or saved.
/// </summary>
public sealed class Request
{
    public const int MaxBodyBytes = 64 * 1024 * 1024;

    /// <summary>
    /// Masking a shorter value, such as the 1 of page=1, would garble the reply that it is masked in.
    /// </summary>
    private const int MinSecretLength = 6;

    private static readonly SearchValues<char> TokenCharacters =
        SearchValues.Create("!#$%&'*+-.^_`|~0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz");

    private readonly OrderedDictionary<string, string> _headers;

    /// <exception cref="UserException">The settings make no valid request.</exception>
    public Request(RequestSettings settings)
    {
        Check(settings);
        Url = ParseUrl(settings.Url);
        Method = settings.Verb;
        Insecure = settings.Insecure == true;
        IsSafeToResend = Method is "GET" or "HEAD" or "OPTIONS";

        var body = settings.BodyFile is { } path
            ? ReadBody(path)
            : Encoding.UTF8.GetBytes(Template.Expand(settings.Body ?? ""));
        _headers = BuildHeaders(settings, body.Length);
        var headerLines = string.Concat(_headers.Select(header => $"{header.Key}: {header.Value}\r\n"));
        var head = Encoding.UTF8.GetBytes($"{Method} {Url.PathAndQuery} HTTP/1.1\r\n{headerLines}\r\n");
        Bytes = (byte[])[.. head, .. body];
    }

    public Uri Url { get; }

    internal string Method { get; }

    internal bool Insecure { get; }

    internal ReadOnlyMemory<byte> Bytes { get; }

    internal bool UsesTls => Url.Scheme == Uri.UriSchemeHttps;

    /// <summary>Whether the request only reads, so that sending it twice does no harm.</summary>
    internal bool IsSafeToResend { get; }

    /// <summary>Refuses what is wrong with the settings as written, whatever the environment adds to them.</summary>
    public static void Check(RequestSettings settings)
    {
        if (!IsToken(settings.Verb) || settings.Verb == "CONNECT")
        {
            throw UserException.BadInput(
                "The request's method must be one word, such as GET or POST, and not CONNECT.");
        }

        foreach (var (name, template) in settings.Headers ?? new Dictionary<string, string>())
        {
            // A name that is no token is not echoed: it may be a value that lost its name.
            if (!IsToken(name))
            {
                throw UserException.BadInput(
                    "A header's name must be one word without a line break, as in 'Accept: application/json'.");
            }

            if (name.ToUpperInvariant() is "CONTENT-LENGTH" or "TRANSFER-ENCODING")
            {
                throw UserException.BadInput($"Remove the header {name}: it is set from the body.");
            }

            CheckHeaderValue(name, template);
        }
    }

    /// <summary>A reply's text without this request's header and URL values, which servers like to quote.</summary>
    internal string MaskOwnValues(string reply)
    {
        var headerValues = _headers.Where(header => !IsPublicHeader(header.Key)).Select(header => header.Value);
        var urlValues = Url.PathAndQuery.Split('?', '&', ';').Skip(1).Select(parameter => parameter.Split('=', 2)[^1]);
        var values = headerValues
            .SelectMany(value => value.Split(' ', ';', '=').Prepend(value))
            .Concat(urlValues.Append(Url.UserInfo.Split(':', 2)[^1]))
            .SelectMany(value => new[] { value, Uri.UnescapeDataString(value) })
            .Where(value => value.Length >= MinSecretLength && value != "Bearer");
        foreach (var value in values.OrderByDescending(value => value.Length))
        {
            // The reply is cut short, perhaps within a long token, so the start of a value is enough to match.
            var start = Regex.Escape(value[..Math.Min(value.Length, 16)]);
            reply = Regex.Replace(reply, $@"{Regex.Escape(value)}|{start}[^\s""'<]*", Secrets.Hidden);
        }

        return reply;
    }

    /// <summary>The header's value for the credentials in a URL; null if it has none.</summary>
    public static string? AuthorizationIn(Uri url)
    {
        var credentials = Uri.UnescapeDataString(url.UserInfo) + (url.UserInfo.Contains(':') ? "" : ":");
        return url.UserInfo == "" ? null : $"Basic {Convert.ToBase64String(Encoding.UTF8.GetBytes(credentials))}";
    }

    public static bool IsPublicHeader(string name) =>
        name.ToUpperInvariant().Split('-')[0] is "HOST" or "USER" or "ACCEPT" or "CONTENT";

    private OrderedDictionary<string, string> BuildHeaders(RequestSettings settings, int bodyLength)
    {
        var host = Url.HostNameType == UriHostNameType.IPv6 ? Url.Host : Url.IdnHost;
        var headers = new OrderedDictionary<string, string>(StringComparer.OrdinalIgnoreCase)
        {
            ["Host"] = Url.IsDefaultPort ? host : $"{host}:{Url.Port}",
            ["User-Agent"] = "asyncbench",
        };
        if (AuthorizationIn(Url) is { } authorization)
        {
            headers["Authorization"] = authorization;
        }

        foreach (var (name, template) in settings.Headers ?? new Dictionary<string, string>())
        {
            var value = Template.Expand(template);
            CheckHeaderValue(name, value);
            headers[name] = value.Trim();
        }

        if (bodyLength > 0 || Method is "POST" or "PUT" or "PATCH")
        {
            headers["Content-Length"] = $"{bodyLength}";
        }

        return headers;
    }

    private static bool IsToken(string text) => text.Length > 0 && !text.AsSpan().ContainsAnyExcept(TokenCharacters);

    private static void CheckHeaderValue(string name, string value)
    {
        if (value.Any(character => char.IsControl(character) && character != '\t'))
        {
            throw UserException.BadInput(
                $"The header {name} has a line break or another control character in its value. Remove it.");
        }
    }

    private static Uri ParseUrl(string? template)
    {
        if (template is null)
        {
            throw UserException.BadInput("There is no URL to load. Give one, or put request.url in the scenario file.");
        }

        try
        {
            return Network.ParseUrl(Template.Expand(template, isUrl: true));
        }
        catch (FormatException fault)
        {
            throw UserException.BadInput($"The request's URL is not valid: {fault.Message}.");
        }
    }

    private static byte[] ReadBody(string path)
    {
        try
        {
            // A pipe has no length, so the limit is on what is read.
            using var file = File.OpenRead(path);
            var length = file is { CanSeek: true, Length: > 0 } ? file.Length : long.MaxValue;
            var body = new BinaryReader(file).ReadBytes((int)Math.Min(length, MaxBodyBytes + 1));
            if (body.Length > MaxBodyBytes)
            {
                throw UserException.BadInput($"{path}: a body may be at most 64 MiB.");
            }

            return body;
        }
        catch (Exception fault) when (FileErrors.Matches(fault))
        {
            throw UserException.BadInput($"Cannot read the body file: {fault.Message}");
        }
    }
}
