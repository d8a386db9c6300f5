using System.Text.RegularExpressions;

namespace AsyncBench.Core.Scenarios;

public static partial class Secrets
{
    public const string Hidden = "***";

    /// <summary>A URL or a path without its credentials, query values and fragment.</summary>
    public static string HideInUrl(string url)
    {
        var parts = Credentials().Replace(url, $"{Hidden}@").Split('#')[0].Split('?', 2);
        return parts is [var path, var query]
            ? $"{path}?{string.Join('&', query.Split('&').Select(HideValue))}"
            : parts[0];
    }

    /// <summary>A part of a query without a value may be a token itself, which may end in = signs.</summary>
    private static string HideValue(string pair) =>
        pair.Split('=', 2) is [var name, [not '=', ..]] ? $"{name}={Hidden}" : Hidden;

    [GeneratedRegex("(?<=://)[^/?#]*@")]
    private static partial Regex Credentials();
}
