using System.Text.RegularExpressions;
using System.Xml;
using System.Xml.XPath;
using AsyncBench.Scanning.Requests;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace AsyncBench.Scanning.HttpFiles;

/// <summary>A value of a named request, such as <c>login.response.body.$.token</c>.</summary>
/// <param name="Selector">A header's name; or for the body <c>*</c>, a JSONPath or an XPath.</param>
internal sealed partial record RequestVariable(string Request, bool IsOfReply, bool IsOfBody, string Selector)
{
    /// <summary>Null for the name of a plain variable.</summary>
    public static RequestVariable? Parse(string text)
    {
        var parts = Grammar().Match(text).Groups;
        return parts[0].Success
            ? new RequestVariable(
                parts[1].Value, parts[2].Value == "response", parts[3].Value == "body", parts[4].Value)
            : null;
    }

    /// <summary>Null if the request was not answered, or has no such value.</summary>
    public string? ValueIn(IReadOnlyDictionary<string, Exchange> earlier)
    {
        if (!earlier.TryGetValue(Request, out var exchange))
        {
            return null;
        }

        if (IsOfBody)
        {
            return Select(IsOfReply ? exchange.Body : exchange.Request.Body ?? "");
        }

        var headers = IsOfReply ? exchange.Headers : exchange.Request.Headers;
        return headers.FirstOrDefault(
            header => header.Name.Equals(Selector, StringComparison.OrdinalIgnoreCase))?.Value;
    }

    private string? Select(string body)
    {
        try
        {
            return Selector switch
            {
                "*" => body,
                ['$', ..] => SelectJson(body),
                _ => SelectXml(body),
            };
        }
        catch (Exception fault) when (fault is Newtonsoft.Json.JsonException or XmlException or XPathException)
        {
            return null;
        }
    }

    private string? SelectJson(string body)
    {
        using var reader = new JsonTextReader(new StringReader(body)) { DateParseHandling = DateParseHandling.None };
        var found = JToken.Load(reader).SelectTokens(Selector).FirstOrDefault();
        return found?.Type == JTokenType.String ? (string?)found : found?.ToString(Newtonsoft.Json.Formatting.None);
    }

    private string? SelectXml(string body)
    {
        using var reader = XmlReader.Create(new StringReader(body));
        return new XPathDocument(reader).CreateNavigator().SelectSingleNode(Selector)?.Value;
    }

    [GeneratedRegex(@"^([\w-]+)\.(response|request)\.(body|headers)\.(.+)$")]
    private static partial Regex Grammar();
}
