using System.Text.RegularExpressions;

namespace AsyncBench.Diagnostics.Sources.Events;

/// <summary>
/// Request events carry the raw path, which may hold an id or a secret, and not the route's template.
/// </summary>
internal static partial class Routes
{
    /// <summary>
    /// The first segment after any <c>api</c> and version, if it is a plain word: <c>/api/v1/orders/7</c> gives
    /// <c>GET /api/v1/orders/*</c>.
    /// </summary>
    public static string WithoutValues(string method, string path)
    {
        var start = PlainStart().Match(path).Value;
        var rest = path[start.Length..];
        return $"{method} {start}{(rest is "" or "/" ? rest : "/*")}";
    }

    [GeneratedRegex(@"^(/(api|v\d{1,2})(?=/|$))*(/[a-z][a-z._-]{0,23}(?=/|$))?", RegexOptions.IgnoreCase)]
    private static partial Regex PlainStart();
}
