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
            ? $"{path}?{string.Join('&', query.Split('&').Select(pair => pair.Split('=', 2) is [var name, [not '=', ..]] ? $"{name}={Hidden}" : Hidden))}"
            : parts[0];
    }

    [GeneratedRegex("(?<=://)[^/?#]*@")]
    private static partial Regex Credentials();
}
