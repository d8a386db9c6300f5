namespace AsyncBench.Diagnosing;

/// <param name="Allowed">The patterns of <c>--allow</c>, and the entries of <c>--allow-file</c>.</param>
/// <param name="Own">The patterns of <c>--own</c>.</param>
internal sealed record Blame(IReadOnlyList<string> Allowed, IReadOnlyList<string> Own)
{
    public static string ParsePattern(string text)
    {
        if (text.Trim().Trim('*').Length == 0)
        {
            throw new FormatException("that would match everything; write part of a name, such as Shop.Logging");
        }

        return text.Trim();
    }
}
