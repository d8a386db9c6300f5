using System.IO.Enumeration;

namespace AsyncBench.Diagnostics.Stacks;

/// <summary>A pattern of <c>--allow</c> or <c>--own</c>: part of a name, with * for any text.</summary>
internal static class NamePattern
{
    public static bool Matches(string pattern, string name) =>
        FileSystemName.MatchesSimpleExpression($"*{pattern}*", name);
}
