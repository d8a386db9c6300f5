using System.Globalization;
using System.Text.Json.Nodes;
using Microsoft.OpenApi;

namespace AsyncBench.Scanning.OpenApi;

/// <summary>
/// Values that an OpenAPI document's endpoints should accept: its examples, its defaults, or made-up ones.
/// </summary>
internal static class ExampleValues
{
    /// <summary>A schema may contain itself. A made-up value stops at this depth, and at this many parts.</summary>
    private const int MaxDepth = 6;
    private const int MaxParts = 1000;
    private const int MaxTextLength = 1000;

    public static string Of(IOpenApiParameter parameter)
    {
        var value = parameter.Example ?? FirstOf(parameter.Examples) ?? Of(parameter.Schema);
        return value is JsonArray items ? string.Join(',', items.Take(1).Select(ToText)) : ToText(value);
    }

    public static JsonNode? Of(IOpenApiMediaType body) => body.Example ?? FirstOf(body.Examples) ?? Of(body.Schema);

    public static string ToText(JsonNode? value) => value?.ToString() ?? "1";

    private static JsonNode? FirstOf(IDictionary<string, IOpenApiExample>? examples) =>
        examples?.Values.Select(example => example.Value).FirstOrDefault(IsGiven);

    private static bool IsGiven(JsonNode? value) => value is not null && !value.IsJsonNullSentinel();

    private static JsonNode? Of(IOpenApiSchema? root)
    {
        var parts = 0;
        return Make(root, depth: 0);

        JsonNode? Make(IOpenApiSchema? schema, int depth)
        {
            if (schema is null || depth > MaxDepth || ++parts > MaxParts)
            {
                return null;
            }

#pragma warning disable CS0618 // Documents before OpenAPI 3.1 have only Example.
            JsonNode?[] given =
                [schema.Example, .. schema.Examples ?? [], schema.Default, schema.Const, .. schema.Enum ?? []];
#pragma warning restore CS0618
            if (Array.Find(given, IsGiven) is { } value)
            {
                return value.DeepClone();
            }

            IOpenApiSchema[] variants = [.. schema.AllOf ?? [], .. schema.OneOf ?? [], .. schema.AnyOf ?? []];
            if (Array.Find(variants, variant => variant.Type != JsonSchemaType.Null) is { } first)
            {
                return Make(first, depth + 1);
            }

            if (schema.Properties is { Count: > 0 } properties)
            {
                var members = properties.Select(each => KeyValuePair.Create(each.Key, Make(each.Value, depth + 1)));
                return new JsonObject(members.Where(member => member.Value is not null));
            }

            return schema.Items is null ? MakePlain(schema) : new JsonArray(Make(schema.Items, depth + 1));
        }
    }

    /// <summary>1 is the id that is most likely to exist.</summary>
    private static JsonNode MakePlain(IOpenApiSchema schema)
    {
        var type = schema.Type ?? JsonSchemaType.String;
        if (type.HasFlag(JsonSchemaType.Integer)
            || type.HasFlag(JsonSchemaType.Number)
            || schema.Format is "int32" or "int64")
        {
            var minimum = Bound(schema.Minimum) ?? (Bound(schema.ExclusiveMinimum) + 1) ?? 1;
            return Math.Min(Math.Max(1, minimum), Bound(schema.Maximum) ?? decimal.MaxValue);
        }

        if (type.HasFlag(JsonSchemaType.Boolean))
        {
            return false;
        }

        return type.HasFlag(JsonSchemaType.Object) ? new JsonObject() : MakeText(schema);
    }

    private static decimal? Bound(string? text) =>
        double.TryParse(text, CultureInfo.InvariantCulture, out var bound) && Math.Abs(bound) < 1e18
            ? (decimal)bound
            : null;

    private static string MakeText(IOpenApiSchema schema) =>
        schema.Format switch
        {
            "uuid" => "00000000-0000-0000-0000-000000000001",
            "date" => "2024-01-01",
            "date-time" => "2024-01-01T00:00:00Z",
            "time" => "12:00:00",
            "email" => "user@example.com",
            "uri" => "https://example.com/",
            _ => new string('a', Math.Clamp(schema.MinLength ?? 1, 1, MaxTextLength)),
        };
}
