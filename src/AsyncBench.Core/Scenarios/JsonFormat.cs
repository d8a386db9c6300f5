using System.Text.Encodings.Web;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Text.Json.Serialization.Metadata;
using System.Text.Unicode;
using AsyncBench.Common.Timing;

namespace AsyncBench.Core.Scenarios;

/// <summary>How scenarios and results are written as JSON.</summary>
public static class JsonFormat
{
    public static readonly JsonSerializerOptions Results = new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.CamelCase,
        RespectNullableAnnotations = true,
        RespectRequiredConstructorParameters = true,
        WriteIndented = true,
        NewLine = "\n",
        Encoder = JavaScriptEncoder.Create(UnicodeRanges.All),
        TypeInfoResolver = new DefaultJsonTypeInfoResolver(),
        Converters =
        {
            new JsonStringEnumConverter(JsonNamingPolicy.KebabCaseLower, allowIntegerValues: false),
            new TextConverter<TimeSpan>(Duration.Parse, Duration.Format),
            new TextConverter<ThinkTime>(ThinkTime.Parse, think => think.ToString()),
        },
    };

    /// <summary>People write scenarios, so the format is forgiving in form and strict in content.</summary>
    public static readonly JsonSerializerOptions Scenarios = new(Results)
    {
        PropertyNameCaseInsensitive = true,
        ReadCommentHandling = JsonCommentHandling.Skip,
        AllowTrailingCommas = true,
        AllowDuplicateProperties = false,
        UnmappedMemberHandling = JsonUnmappedMemberHandling.Disallow,
    };

    private sealed class TextConverter<T>(Func<string, T> parse, Func<T, string> format) : JsonConverter<T>
    {
        public override T Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options)
        {
            try
            {
                // A number goes to the parser too, which answers with the spellings that it could mean.
                return parse(JsonElement.ParseValue(ref reader).ToString());
            }
            catch (FormatException fault)
            {
                throw new JsonException(null, new InvalidDataException(fault.Message));
            }
        }

        public override void Write(Utf8JsonWriter writer, T value, JsonSerializerOptions options) =>
            writer.WriteStringValue(format(value));
    }
}
