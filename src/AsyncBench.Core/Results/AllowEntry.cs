namespace AsyncBench.Core.Results;

/// <summary>
/// A line of an allow file, such as <c>Shop.Orders.Load -> Task.Wait</c>. It has no line number, so that it outlives
/// edits. A method's lambdas share one name, so a lambda's entry also has its route, after <c> on </c>.
/// </summary>
/// <param name="Wait">The library that waits, or else the wait itself.</param>
public sealed record AllowEntry(string Method, string Wait, string? Route)
{
    private const string Arrow = " -> ";
    private const string On = " on ";
    private const string NoMethod = "(no name)";

    public static AllowEntry For(Blocker blocker)
    {
        var isHandler = blocker.IsNamelessHandler
            || blocker.Method?.EndsWith("(lambda)", StringComparison.Ordinal) == true;
        var route = isHandler && blocker.Routes is [var only] ? only : null;
        return new AllowEntry(blocker.Method ?? NoMethod, blocker.Library ?? blocker.BlockedIn, route);
    }

    /// <summary>Null for a plain pattern.</summary>
    public static AllowEntry? Parse(string text)
    {
        if (text.Split(Arrow, 2, StringSplitOptions.TrimEntries) is not [var method, var rest])
        {
            return null;
        }

        var waitAndRoute = rest.Split(On, 2, StringSplitOptions.TrimEntries);
        return new AllowEntry(method, waitAndRoute[0], waitAndRoute.ElementAtOrDefault(1));
    }

    /// <param name="routes">Those on which it may have blocked; none if that is not known.</param>
    public bool Covers(string? method, string wait, IReadOnlyList<string> routes) =>
        Method == (method ?? NoMethod) && Wait == wait && (Route is null || routes.Count == 0 || routes.Any(IsRoute));

    public override string ToString() => $"{Method}{Arrow}{Wait}{(Route is null ? "" : On + Route)}";

    /// <summary>Either may have a placeholder for a segment, or end in a * for the rest of its path.</summary>
    private bool IsRoute(string other)
    {
        var mine = Route!.TrimEnd('/').Split('/');
        var theirs = other.TrimEnd('/').Split('/');
        foreach (var (first, second) in mine.Zip(theirs))
        {
            if (first == "*" || second == "*")
            {
                return true;
            }

            var takesValue = first.Contains('{') != second.Contains('{');
            if (!takesValue && !first.Equals(second, StringComparison.OrdinalIgnoreCase))
            {
                return false;
            }
        }

        return mine.Length == theirs.Length;
    }
}
