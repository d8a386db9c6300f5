using System.Text.RegularExpressions;
using AsyncBench.Common;
using AsyncBench.Scanning.Requests;

namespace AsyncBench.Scanning.HttpFiles;

/// <summary>A piece of a .http file's text.</summary>
/// <param name="Value">Null for a value of another request, which is known only once that has been sent.</param>
/// <param name="Variable">The name in the braces that it stands for; null for plain text.</param>
internal sealed record TextPart(string? Value, string? Variable = null)
{
    public RequestVariable? Reference { get; init; }

    /// <summary>Why it has no value at all, which matters only to a request that is sent.</summary>
    public string? Fault { get; init; }

    public bool IsSecret { get; init; }
}

/// <summary>Text with <c>{{variables}}</c>. A variable's value stays text, whatever braces are in it.</summary>
internal sealed partial record HttpText(IReadOnlyList<TextPart> Parts)
{
    /// <summary>Variables that each repeat the one before would grow without end.</summary>
    private const int MaxParts = 10_000;
    private const int MaxLength = 4 << 20;

    /// <summary>With a placeholder for what is secret or not known yet.</summary>
    public string WithoutSecrets =>
        string.Concat(Parts.Select(part => part.IsSecret ? null : part.Value).Select(Shown));

    /// <param name="lookUp">A variable of the file or of its environment; null if there is none.</param>
    /// <exception cref="FormatException">The text has syntax that is not supported.</exception>
    public static HttpText Parse(string text, Func<string, HttpText?> lookUp)
    {
        List<TextPart> parts = [];

        // The pieces are plain text and the contents of braces, in turn.
        foreach (var (index, piece) in Braces().Split(text).Index())
        {
            parts.AddRange(index % 2 == 0 ? [new TextPart(piece)] : Resolve(piece.Trim(), lookUp));
            if (parts.Count > MaxParts)
            {
                throw new FormatException($"this text is made of more than {MaxParts:N0} values");
            }
        }

        parts.RemoveAll(part => part.Value == "");
        return parts.Sum(part => (long)(part.Value?.Length ?? 0)) <= MaxLength
            ? new HttpText(parts)
            : throw new FormatException("with its variables, this text is longer than 4 MiB");
    }

    /// <summary>Null if an earlier request gave no value for it.</summary>
    public string? Expand(IReadOnlyDictionary<string, Exchange> earlier)
    {
        var values = Parts.Select(part => part.Value ?? part.Reference?.ValueIn(earlier)).ToList();
        return values.Contains(null) ? null : string.Concat(values);
    }

    private static string Shown(string? value) => value ?? Secrets.Hidden;

    private static IEnumerable<TextPart> Resolve(string name, Func<string, HttpText?> lookUp)
    {
        if (ProcessVariable().Match(name) is { Success: true } match)
        {
            var variable = match.Groups[1].Value;
            var value = Environment.GetEnvironmentVariable(variable);
            var fault = value is null ? $"the environment variable {variable} is not set" : null;
            return [new TextPart(value, variable) { Fault = fault, IsSecret = true }];
        }

        if (name.StartsWith('$'))
        {
            throw new FormatException(
                $"{name.Split(' ')[0]} is not supported here; write the value, or use {{{{$processEnv NAME}}}}");
        }

        if (RequestVariable.Parse(name) is { } reference)
        {
            return [new TextPart(Value: null, name) { Reference = reference }];
        }

        if (lookUp(name) is not { } text)
        {
            var fault = $"the variable {name} is not defined above this line, nor in the environment that --env names";
            return [new TextPart(Value: null, name) { Fault = fault }];
        }

        return text.Parts.Select(part => part with
        {
            Variable = part.Variable ?? name,
            IsSecret = part.IsSecret || Secrets.IsCredential(name, part.Value ?? ""),
        });
    }

    [GeneratedRegex(@"\{\{([^{}\n]{1,500})\}\}")]
    private static partial Regex Braces();

    [GeneratedRegex(@"^\$processEnv\s+(\w[\w.-]*)$", RegexOptions.IgnoreCase)]
    private static partial Regex ProcessVariable();
}
