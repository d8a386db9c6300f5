using System.CommandLine;
using System.CommandLine.Parsing;
using System.Text.RegularExpressions;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.CommandLine;

/// <summary>
/// The command line that repeats a run, fit to be saved and shared: its secrets are hidden and its arguments quoted.
/// </summary>
public static partial class RepeatCommand
{
    public static string Of(string program, ParseResult parsed)
    {
        List<string> words = [program];
        string? flag = null;
        int? commandWords = null;
        foreach (var token in parsed.Tokens)
        {
            var word = token switch
            {
                // The folder holds results by then, and would be refused.
                { Type: TokenType.Option, Value: "--out" } => null,
                { Type: not TokenType.Argument } => token.Value,
                _ when commandWords is not null => commandWords++ == 0 ? token.Value : HideInCommand(token.Value),
                _ => HideInValue(flag, token.Value),
            };
            flag = token.Type == TokenType.Option ? token.Value : null;
            commandWords ??= token.Type == TokenType.DoubleDash ? 0 : null;
            words.AddRange(word is null ? [] : [Quote(word)]);
        }

        return string.Join(' ', words);
    }

    private static string? HideInValue(string? flag, string value) =>
        flag switch
        {
            "--out" => null,
            "--body" or "--postgres" => Secrets.Hidden,
            "-H" or "--header" => $"{value.Split(':')[0]}: {Secrets.Hidden}",
            "--phase" when value.Split(':', 2) is [var endpoint, var rest] => $"{Secrets.HideInUrl(endpoint)}:{rest}",
            null or "--url" or "--endpoint" or "-k" or "--insecure" => Secrets.HideInUrl(value),
            _ => value,
        };

    /// <summary>
    /// Any argument of the user's own command may be a secret. Only flags, paths and dotnet's own words are kept.
    /// </summary>
    private static string HideInCommand(string word) =>
        word is "run" or "exec" or "Debug" or "Release" or "--" || Path.Exists(word) ? word
        : FlagName().Match(word) is { Success: true } flag
            ? flag.Value + (flag.Length < word.Length ? Secrets.Hidden : "")
        : Secrets.Hidden;

    /// <summary>
    /// Single quotes keep text as it is in both sh and PowerShell. An inner quote is written for the shell of this
    /// system.
    /// </summary>
    private static string Quote(string word)
    {
        var escaped = OperatingSystem.IsWindows()
            ? PowerShellQuote().Replace(word, "$0$0")
            : word.Replace("'", @"'\''", StringComparison.Ordinal);
        return PlainWord().IsMatch(word) ? word : $"'{escaped}'";
    }

    [GeneratedRegex(@"^[A-Za-z0-9_./:=+-]+\z")]
    private static partial Regex PlainWord();

    [GeneratedRegex(@"^(--[A-Za-z][A-Za-z:.-]*(=|\z)|-[A-Za-z])")]
    private static partial Regex FlagName();

    // PowerShell takes typographic single quotes for quotes too.
    [GeneratedRegex("['\u2018-\u201B]")]
    private static partial Regex PowerShellQuote();
}
