using System.Text.Json;
using System.Text.Json.Serialization.Metadata;
using System.Text.RegularExpressions;

namespace AsyncBench.Core.Scenarios;

/// <summary>Restates the serializer's errors, which speak of .NET types, in the terms of a scenario file.</summary>
internal static partial class JsonFaults
{
    public static string Explain(JsonException fault)
    {
        var place = fault.Path is null or "$" ? "" : $"{fault.Path.TrimStart('$', '.')}: ";
        if (fault.InnerException is InvalidDataException advice)
        {
            return $"{place}{advice.Message}.";
        }

        if (fault.InnerException is JsonException)
        {
            // The reader's own message may quote the text, which may be a secret.
            return $"this is not valid JSON at column {fault.BytePositionInLine + 1}. Check the quotes, "
                + "commas and brackets, and write \\ as \\\\.";
        }

        var type = Describe(typeof(Scenario));
        foreach (var step in Step().Matches(fault.Path ?? "$").Select(match => match.Groups["key"].Value))
        {
            if (
                (
                    type.ElementType
                    ?? Keys(type)
                        .FirstOrDefault(key => key.Name.Equals(step, StringComparison.OrdinalIgnoreCase))
                        ?.PropertyType
                )
                is not { } next
            )
            {
                return $"{place}unknown key. The keys here are "
                    + $"{string.Join(", ", Keys(type).Select(key => key.Name))}.";
            }

            type = Describe(next);
        }

        return place
            + (
                fault.Message.StartsWith("Duplicate", StringComparison.Ordinal)
                    ? "this key is given twice. Keep one."
                    : $"write {Expected(type)}."
            );
    }

    private static JsonTypeInfo Describe(Type type) =>
        JsonFormat.Scenarios.GetTypeInfo(Nullable.GetUnderlyingType(type) ?? type);

    private static IEnumerable<JsonPropertyInfo> Keys(JsonTypeInfo type) =>
        type.Properties.Where(key => key.Set is not null);

    private static string Expected(JsonTypeInfo type) =>
        type switch
        {
            { Kind: JsonTypeInfoKind.Enumerable } => "a list in [ ]",
            { Kind: not JsonTypeInfoKind.None } => "an object in { }"
                + string.Concat(
                    Keys(type)
                        .Where(key => key.IsRequired)
                        .Select((key, index) => $" {(index == 0 ? "with" : "and")} \"{key.Name}\"")
                ),
            { Type.IsEnum: true } => string.Join(
                " or ",
                Enum.GetNames(type.Type).Select(name => $"\"{name.ToLowerInvariant()}\"")
            ),
            _ => Type.GetTypeCode(type.Type) switch
            {
                TypeCode.Boolean => "true or false, without quotes",
                TypeCode.Int32 or TypeCode.Int64 => "a whole number in range, without quotes",
                TypeCode.Double => "a number, without quotes",
                _ => "text in quotes",
            },
        };

    [GeneratedRegex(@"\.(?<key>[^.\[]*)|\['(?<key>.*?)'\]|\[(?<key>\d+)\]")]
    private static partial Regex Step();
}
