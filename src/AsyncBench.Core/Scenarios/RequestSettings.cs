using System.ComponentModel;
using System.Text.Json.Serialization;
using System.Text.RegularExpressions;

namespace AsyncBench.Core.Scenarios;

/// <summary>A request to any service. The URL, header values and body are <see cref="Template"/>s.</summary>
[Description("In the url, header values and body, ${NAME} stands for an environment variable, and $${ for ${ itself.")]
public sealed partial record RequestSettings
{
    public string? Url { get; init; }

    [Description("GET by default, or POST with a body.")]
    public string? Method { get; init; }

    public IReadOnlyDictionary<string, string>? Headers { get; init; }

    public string? Body { get; init; }

    [Description("A file to send as it is, relative to the scenario file.")]
    public string? BodyFile { get; init; }

    [Description("Accept any certificate.")]
    public bool? Insecure { get; init; }

    [JsonIgnore]
    public string Verb => Method?.ToUpperInvariant() ?? ((Body ?? BodyFile) is null ? "GET" : "POST");

    /// <summary>The URL's path, as written.</summary>
    [JsonIgnore]
    public string? Path =>
        Url is null ? null
        : Origin().Replace(Url, "").Split('?', '#')[0] is { Length: > 0 } path ? path
        : "/";

    public static RequestSettings? Merge(RequestSettings? under, RequestSettings? over)
    {
        if (under is null || over is null)
        {
            return over ?? under;
        }

        var bodySource = (over.Body ?? over.BodyFile) is null ? under : over;
        return new RequestSettings
        {
            Url = over.Url ?? under.Url,
            Method = over.Method ?? under.Method,
            Headers = Settings.Merge(under.Headers, over.Headers),
            Body = bodySource.Body,
            BodyFile = bodySource.BodyFile,
            Insecure = over.Insecure ?? under.Insecure,
        };
    }

    /// <summary>This request, sent to an endpoint below its URL. The queries of both are kept.</summary>
    public RequestSettings To(string? endpoint)
    {
        if (endpoint is null || Url is null)
        {
            return this;
        }

        var (url, path) = (Url.Split('#')[0].Split('?', 2), Template.Literal(endpoint).Split('?', 2));
        var query = string.Join('&', url[1..].Concat(path[1..]));
        return this with
        {
            Url = $"{url[0].TrimEnd('/')}/{path[0].TrimStart('/')}{(query.Length > 0 ? "?" : "")}{query}",
        };
    }

    public RequestSettings WithoutSecrets() =>
        this with
        {
            Url = Url is null ? null : Secrets.HideInUrl(Url),
            Headers = Headers?.ToDictionary(header => header.Key, _ => Secrets.Hidden),
            Body = Body is null ? null : Secrets.Hidden,
        };

    [GeneratedRegex(@"^\s*[A-Za-z]+://[^/?#]*")]
    private static partial Regex Origin();
}
