using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.RegularExpressions;
using AsyncBench.Cli.Wording;
using AsyncBench.Common;
using AsyncBench.Core.Results;
using AsyncBench.Scanning.Requests;
using Microsoft.OpenApi;
using Microsoft.OpenApi.Reader;

namespace AsyncBench.Scanning.OpenApi;

/// <summary>The requests of an OpenAPI document, all of which go to the address that the user gave.</summary>
internal static partial class OpenApiRequests
{
    public const int MaxMebibytes = 16;

    /// <param name="source">Its name, for errors.</param>
    public static OpenApiDocument Parse(string text, string source)
    {
        if (string.IsNullOrWhiteSpace(text))
        {
            throw Damaged(source, "it is empty");
        }

        // A scan needs no valid document, only one that can be read. References to other files are not followed.
        var settings =
            new OpenApiReaderSettings { RuleSet = ValidationRuleSet.GetEmptyRuleSet(), LoadExternalRefs = false };
        settings.AddYamlReader();
        var isJson = text.AsSpan().TrimStart() is ['{' or '/', ..];
        try
        {
            var (document, diagnostic) = isJson
                ? OpenApiDocument.Parse(AsStrictJson(text), OpenApiConstants.Json, settings)
                : OpenApiDocument.Parse(text, OpenApiConstants.Yaml, settings);
            return document is { Paths.Count: > 0 }
                ? document
                : throw Damaged(source, diagnostic?.Errors.FirstOrDefault()?.Message ?? "it has no paths");
        }
        catch (Exception fault) when (fault is not UserException)
        {
            // The reader throws many kinds of exception for one that is damaged.
            throw Damaged(source, fault.Message);
        }
    }

    /// <summary>Those that only read come first, and those that delete come last.</summary>
    public static List<ScanRequest> Of(
        OpenApiDocument document,
        string source,
        Uri service,
        IReadOnlyList<string> methods)
    {
        var root = RootOf(document, service);
        try
        {
            var requests = document.Paths
                .SelectMany(path => path.Value.Operations ?? [], (path, operation) => Plan(root, path, operation))
                .Select(
                    request =>
                        methods.Contains(request.Method) ? request : request with { Skip = NoReply.MethodNotChosen })
                .OrderBy(request => !request.IsSafe)
                .ThenBy(request => request.Method == "DELETE")
                .ToList();
            return requests.Count > 0 ? requests : throw Damaged(source, "it has no operations");
        }
        catch (Exception fault) when (fault is InvalidOperationException or OpenApiException or UriFormatException)
        {
            // References are followed only as they are used, and may go round in a circle.
            throw Damaged(source, fault.Message);
        }
    }

    private static string AsStrictJson(string text)
    {
        var asTyped =
            new JsonDocumentOptions { AllowTrailingCommas = true, CommentHandling = JsonCommentHandling.Skip };
        return JsonNode.Parse(text, documentOptions: asTyped)?.ToJsonString() ?? text;
    }

    private static UserException Damaged(string source, string reason) =>
        UserException.BadInput(
            $"{source} is no OpenAPI document that can be read: "
                + $"{PlainText.Safe(string.Concat(reason.Take(200))).TrimEnd('.')}.");

    /// <summary>A server's path is used only where the user gave none, and the server is the user's address.</summary>
    private static string RootOf(OpenApiDocument document, Uri service)
    {
        var origin = ScanClient.OriginOf(service);
        var isGiven = Uri.TryCreate(service, document.Servers?.FirstOrDefault()?.Url, out var server)
            && server.Authority == service.Authority
            && !server.OriginalString.Contains('{');
        var path = service.AbsolutePath == "/" && isGiven ? server!.AbsolutePath : service.AbsolutePath;
        return origin + path.TrimEnd('/');
    }

    private static ScanRequest Plan(
        string root,
        KeyValuePair<string, IOpenApiPathItem> path,
        KeyValuePair<HttpMethod, OpenApiOperation> operation)
    {
        IOpenApiParameter[] all = [.. operation.Value.Parameters ?? [], .. path.Value.Parameters ?? []];
        var values = all
            .Where(
                parameter =>
                    parameter.Name is not null && (parameter.Required || parameter.In == ParameterLocation.Path))
            .DistinctBy(parameter => (parameter.In, parameter.Name))
            .ToLookup(parameter => parameter.In, parameter => new Header(parameter.Name!, ExampleValues.Of(parameter)));
        var filled = Placeholder().Replace(path.Key, name => Uri.EscapeDataString(
            values[ParameterLocation.Path].FirstOrDefault(value => value.Name == name.Groups[1].Value)?.Value ?? "1"));
        var query = Encode(values[ParameterLocation.Query]);
        var url = new Uri($"{root}/{filled.TrimStart('/')}{(query == "" ? "" : "?")}{query}");

        var method = operation.Key.Method.ToUpperInvariant();
        List<Header> headers = [.. values[ParameterLocation.Header].Where(header => !header.Value.Any(char.IsControl))];
        var message = WithBody(new Message(method, url, headers, Body: null), operation.Value.RequestBody);
        return new ScanRequest(method, path.Key, _ => message)
        {
            ExampleUrl = Secrets.MaskUrl(url.AbsoluteUri),
            HeaderNames = headers.ConvertAll(header => header.Name),
        };
    }

    private static Message WithBody(Message message, IOpenApiRequestBody? body)
    {
        const string Form = "application/x-www-form-urlencoded";
        var types = message.Method is "GET" or "HEAD" ? null : body?.Content;
        if (types?.FirstOrDefault(type => type.Key.Contains("json", StringComparison.Ordinal)).Value is { } json)
        {
            return With("application/json", ExampleValues.Of(json)?.ToJsonString() ?? "{}");
        }

        if (types?.TryGetValue(Form, out var form) == true && ExampleValues.Of(form) is JsonObject fields)
        {
            return With(Form, Encode(fields.Select(field => new Header(field.Key, ExampleValues.ToText(field.Value)))));
        }

        return message;

        Message With(string type, string text) =>
            message with { Headers = [.. message.Headers, new Header("Content-Type", type)], Body = text };
    }

    private static string Encode(IEnumerable<Header> values) =>
        string.Join(
            '&', values.Select(each => $"{Uri.EscapeDataString(each.Name)}={Uri.EscapeDataString(each.Value)}"));

    [GeneratedRegex(@"\{\**([^{}:?=]*)[^{}]*\}")]
    private static partial Regex Placeholder();
}
