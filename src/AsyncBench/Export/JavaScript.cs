using System.Text.Encodings.Web;
using System.Text.Json;
using System.Text.Json.Nodes;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Export;

/// <summary>Values as JavaScript source. Every text goes through the JSON writer, so none can become code.</summary>
internal static class JavaScript
{
    // The relaxed encoder still escapes quotes, control characters and line separators. It only leaves < and >
    // readable.
    private static readonly JsonSerializerOptions Options = new()
    {
        WriteIndented = true,
        NewLine = "\n",
        Encoder = JavaScriptEncoder.UnsafeRelaxedJsonEscaping,
    };

    public static string Literal(JsonNode? value) => value?.ToJsonString(Options) ?? "null";

    /// <summary>An expression for a template, which reads its variables when k6 runs.</summary>
    public static string Expression(string template, bool isUrl = false) =>
        string.Join(
            " + ",
            Template
                .Parts(template, isUrl)
                .Where(part => part.Text != "")
                .Select(part =>
                    !part.IsVariable ? Literal(part.Text)
                    : part.IsEncoded ? $"encodeURIComponent(env({Literal(part.Text)}))"
                    : $"env({Literal(part.Text)})"
                )
                .DefaultIfEmpty(Literal(""))
        );
}
