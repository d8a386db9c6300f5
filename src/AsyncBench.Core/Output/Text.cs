using System.Globalization;

namespace AsyncBench.Core.Output;

/// <summary>Numbers as people read them, the same in every locale.</summary>
public static class Text
{
    public const string Unknown = "n/a";

    public static string Count(double? value) => Format(value, "#,0");

    public static string Count(double value, string noun) => $"{Count(value)} {noun}{(value == 1 ? "" : "s")}";

    /// <summary>Three significant digits, and more only before the point.</summary>
    public static string Number(double? value) =>
        Format(
            value,
            value switch
            {
                >= 99.95 or <= -99.95 => "#,0",
                >= 9.995 or <= -9.995 => "0.#",
                >= 1 or <= -1 => "0.##",
                _ => "0.###",
            }
        );

    public static string Ms(double? ms) =>
        ms is null ? Unknown
        : ms >= 999.5 ? Seconds(ms / 1000)
        : $"{Number(ms)} ms";

    public static string Seconds(double? seconds) => seconds is null ? Unknown : $"{Number(seconds)} s";

    /// <summary>Never rounds a share to nothing.</summary>
    public static string Percent(double? share) =>
        share switch
        {
            null => Unknown,
            > 0 and < 0.0001 => "<0.01%",
            < 0.0995 and > -0.0995 => $"{Format(share * 100, "0.##")}%",
            > 0.99 and < 1 => $"{Format(share * 100, "0.#")}%",
            _ => $"{Format(share * 100, "#,0")}%",
        };

    /// <summary>The parts that there are, with commas between them.</summary>
    public static string Join(params IEnumerable<string?> parts) => string.Join(", ", parts.OfType<string>());

    /// <summary>Items in a sentence: "a, b and c".</summary>
    public static string List(IEnumerable<string> items) =>
        items.ToList() switch
        {
            [.. { Count: > 0 } most, var last] => $"{string.Join(", ", most)} and {last}",
            var few => string.Concat(few),
        };

    private static string Format(double? value, string format) =>
        value?.ToString(format, CultureInfo.InvariantCulture) ?? Unknown;
}
