using System.Buffers;
using System.Text;
using AsyncBench.Common.Hosting;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Load.Http;

/// <summary>
/// A request as it goes on the wire, built once. It may hold secrets, so it is never printed or saved.
/// </summary>
public sealed class Request
{
    public const int MaxBodyBytes = 64 * 1024 * 1024;

    private static readonly SearchValues<char> TokenCharacters = SearchValues.Create(
        "!#$%&'*+-.^_`|~0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
    );

    /// <exception cref="UserException">The settings make no valid request.</exception>
    public Request(RequestSettings settings)
    {
        Check(settings);
        Url = ParseUrl(settings);
        Method = settings.Verb;
        Insecure = settings.Insecure == true;

        var headers = new OrderedDictionary<string, string>(StringComparer.OrdinalIgnoreCase)
        {
            ["Host"] =
                (Url.HostNameType == UriHostNameType.IPv6 ? Url.Host : Url.IdnHost)
                + (Url.IsDefaultPort ? "" : $":{Url.Port}"),
            ["User-Agent"] = "asyncbench",
        };
        if (Url.UserInfo.Length > 0)
        {
            var credentials = Uri.UnescapeDataString(Url.UserInfo) + (Url.UserInfo.Contains(':') ? "" : ":");
            headers["Authorization"] = $"Basic {Convert.ToBase64String(Encoding.UTF8.GetBytes(credentials))}";
        }

        foreach (var (name, template) in settings.Headers ?? new Dictionary<string, string>())
        {
            headers[name] = CheckValue(name, Template.Expand(template));
        }

        var body = ReadBody(settings);
        if (body.Length > 0 || Method is "POST" or "PUT" or "PATCH")
        {
            headers["Content-Length"] = $"{body.Length}";
        }

        var head =
            $"{Method} {Url.PathAndQuery} "
            + $"HTTP/1.1\r\n{string.Concat(headers.Select(header => $"{header.Key}: {header.Value}\r\n"))}\r\n";
        Bytes = (byte[])[.. Encoding.UTF8.GetBytes(head), .. body];
    }

    public Uri Url { get; }

    internal string Method { get; }

    internal bool Insecure { get; }

    internal ReadOnlyMemory<byte> Bytes { get; }

    /// <summary>Whether the request only reads, so that sending it twice does no harm.</summary>
    internal bool IsSafe => Method is "GET" or "HEAD" or "OPTIONS";

    /// <summary>Refuses what is wrong with the settings as written, whatever the environment adds to them.</summary>
    public static void Check(RequestSettings settings)
    {
        if (!IsToken(settings.Verb) || settings.Verb == "CONNECT")
        {
            throw UserException.BadInput(
                "The request's method must be one word, such as GET or POST, and not CONNECT."
            );
        }

        foreach (var (name, template) in settings.Headers ?? new Dictionary<string, string>())
        {
            // A name that is no token is not echoed: it may be a value that lost its name.
            if (!IsToken(name))
            {
                throw UserException.BadInput(
                    "A header's name must be one word without a line break, as in 'Accept: application/json'."
                );
            }

            if (name.ToUpperInvariant() is "CONTENT-LENGTH" or "TRANSFER-ENCODING")
            {
                throw UserException.BadInput($"Remove the header {name}: it is set from the body.");
            }

            CheckValue(name, template);
        }
    }

    private static bool IsToken(string text) => text.Length > 0 && !text.AsSpan().ContainsAnyExcept(TokenCharacters);

    private static string CheckValue(string name, string value) =>
        value.Any(character => char.IsControl(character) && character != '\t')
            ? throw UserException.BadInput(
                $"The header {name} has a line break or another control character in its value. Remove it."
            )
            : value.Trim();

    private static Uri ParseUrl(RequestSettings settings)
    {
        try
        {
            return Network.ParseUrl(
                Template.Expand(
                    settings.Url
                        ?? throw UserException.BadInput(
                            "There is no URL to load. Give one, or put request.url in the scenario file."
                        ),
                    isUrl: true
                )
            );
        }
        catch (FormatException fault)
        {
            throw UserException.BadInput($"The request's URL is not valid: {fault.Message}.");
        }
    }

    private static byte[] ReadBody(RequestSettings settings)
    {
        if (settings.BodyFile is not { } path)
        {
            return Encoding.UTF8.GetBytes(Template.Expand(settings.Body ?? ""));
        }

        try
        {
            using var file = new BinaryReader(File.OpenRead(path));
            var body = file.ReadBytes(
                (int)
                    Math.Min(
                        MaxBodyBytes + 1,
                        file.BaseStream is { CanSeek: true, Length: > 0 and var length } ? length : long.MaxValue
                    )
            );
            return body.Length <= MaxBodyBytes
                ? body
                : throw UserException.BadInput($"{path}: a body may be at most 64 MiB.");
        }
        catch (Exception fault) when (fault is IOException or UnauthorizedAccessException or ArgumentException)
        {
            throw UserException.BadInput($"Cannot read the body file: {fault.Message}");
        }
    }
}
