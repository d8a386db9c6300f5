using System.CommandLine;
using System.CommandLine.Parsing;
using System.Globalization;
using AsyncBench.Common.Timing;

namespace AsyncBench.Common.Hosting;

/// <summary>
/// Builds options whose errors name the flag, the value and the fix. A parser throws <see cref="FormatException"/>.
/// </summary>
public static class Flag
{
    public const int MaxThreads = short.MaxValue;

    /// <param name="usage">The flag, its aliases and its placeholder, such as <c>--workers -c N</c>.</param>
    /// <param name="fallback">The default, as the user would type it.</param>
    public static Option<T> Of<T>(string usage, string description, Func<string, T> parse, string? fallback = null)
    {
        var option = Create<T>(usage, fallback is null ? description : $"{description} [default: {fallback}]");
        option.CustomParser = result => Parse(result, option, result.Tokens[0].Value, parse);
        return option;
    }

    public static Option<T[]> Repeatable<T>(string usage, string description, Func<string, T> parse)
    {
        var option = Create<T[]>(usage, $"{description} Repeatable.");
        option.Arity = ArgumentArity.OneOrMore;
        option.CustomParser = result => [.. result.Tokens.Select(token => Parse(result, option, token.Value, parse)!)];
        return option;
    }

    public static Option<string?> Text(string usage, string description) => Create<string?>(usage, description);

    public static Option<int?> Count(string usage, string description, int min, int max, string? fallback = null) =>
        Of<int?>(usage, description, text => (int)ParseCount(text, min, max), fallback);

    public static Option<double?> Number(string usage, string description, double min, double max) =>
        Of<double?>(usage, description, text =>
            double.TryParse(text, NumberStyles.AllowDecimalPoint, CultureInfo.InvariantCulture, out var value)
            && value >= min
            && value <= max
                ? value
                : throw new FormatException(
                    FormattableString.Invariant($"write a number from {min} to {max}, such as 2.5")
                )
        );

    public static Option<TimeSpan?> Time(string usage, string description, string? fallback = null) =>
        Of<TimeSpan?>(usage, description, text => Duration.Parse(text), fallback);

    public static Option<TimeSpan?> TimeAboveZero(string usage, string description, string? fallback = null) =>
        Of<TimeSpan?>(usage, description, text => Duration.AboveZero(Duration.Parse(text)), fallback);

    /// <summary><c>-d</c>, the one flag for which a bare number means seconds.</summary>
    public static Option<TimeSpan?> RunLength(string description, string? fallback = null) =>
        Of<TimeSpan?>(
            "--duration -d TIME",
            description,
            text => Duration.AboveZero(Duration.ParseSeconds(text)),
            fallback
        );

    public static long ParseCount(string text, long min, long max) =>
        long.TryParse(text.Trim(), NumberStyles.None, CultureInfo.InvariantCulture, out var value)
        && value >= min
        && value <= max
            ? value
            : throw new FormatException($"write a whole number from {min} to {max}");

    private static Option<T> Create<T>(string usage, string description)
    {
        var words = usage.Split(' ');
        return new Option<T>(words[0], words[1..^1])
        {
            HelpName = words[^1],
            Description = description,
            Arity = ArgumentArity.ExactlyOne,
        };
    }

    private static T? Parse<T>(ArgumentResult result, Option option, string text, Func<string, T> parse)
    {
        try
        {
            return parse(text);
        }
        catch (FormatException fault)
        {
            // A URL may hold a password or a token, so it is not echoed.
            var value = text.AsSpan().ContainsAny('@', '?') ? "" : $" '{text}'";
            result.AddError($"{option.Name}{value}: {fault.Message}.");
            return default;
        }
    }
}
