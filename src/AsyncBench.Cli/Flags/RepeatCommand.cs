using System.CommandLine;
using System.CommandLine.Parsing;
using System.Text.RegularExpressions;
using AsyncBench.Common;

namespace AsyncBench.Cli.Flags;

/// <summary>The command line that repeats a run, with secrets masked and arguments quoted.</summary>
public static partial class RepeatCommand
{
    public static string Of(string program, ParseResult parsed)
    {
        var own = parsed.Tokens.TakeWhile(token => token.Type != TokenType.DoubleDash).ToList();
        List<string> words = [program, .. MaskOwnArguments(own)];

        var started = parsed.Tokens.Skip(own.Count + 1).Select(token => token.Value).ToList();
        return Join([.. words, .. MaskStarted(started)]);
    }

    public static string Join(IEnumerable<string> words) => string.Join(' ', words.Select(Quote));

    /// <summary>A command to start, with the <c>--</c> before it; nothing if there is none.</summary>
    public static IEnumerable<string> MaskStarted(IReadOnlyList<string> command) =>
        command.Count == 0 ? [] : ["--", command[0], .. command.Zip(command.Skip(1), MaskInStartedCommand)];

    private static IEnumerable<string> MaskOwnArguments(List<Token> tokens)
    {
        string? flag = null;
        foreach (var token in tokens)
        {
            // --out is left out: its folder holds results by then, and would be refused.
            var isOut = flag == "--out" || token is { Type: TokenType.Option, Value: "--out" };
            if (!isOut)
            {
                yield return token.Type == TokenType.Argument ? MaskValue(flag, token.Value) : token.Value;
            }

            flag = token.Type == TokenType.Option ? token.Value : null;
        }
    }

    /// <param name="flag">The word before the value, if that was a flag. After <c>-k</c>, the value is the URL.</param>
    private static string MaskValue(string? flag, string value) =>
        flag switch
        {
            "--body" or "--postgres" or "--sql-server" => Secrets.Hidden,
            "-H" or "--header" => $"{value.Split(':')[0]}: {Secrets.Hidden}",
            "--phase" when value.Split(':', 2) is [var endpoint, var rest] => $"{Secrets.MaskUrl(endpoint)}:{rest}",
            null or "--url" or "--endpoint" or "-k" or "--insecure" => Secrets.MaskUrl(value),
            _ => value,
        };

    /// <summary>Any argument may be a secret, so only flags, paths, addresses and dotnet's words are kept.</summary>
    private static string MaskInStartedCommand(string before, string word)
    {
        var isDotnetsOwn = word is "run" or "test" or "exec" or "Debug" or "Release" or "--";
        var isAddress = PlainAddress().IsMatch(word) || (before == "--port" && ushort.TryParse(word, out _));
        if (isDotnetsOwn || isAddress || Path.Exists(word))
        {
            return word;
        }

        var flagName = FlagName().Match(word).Value;
        return flagName == word ? word : flagName + Secrets.Hidden;
    }

    /// <summary>sh and PowerShell both take single quotes, and differ only in escaping an inner one.</summary>
    private static string Quote(string word)
    {
        if (PlainWord().IsMatch(word))
        {
            return word;
        }

        var escaped = OperatingSystem.IsWindows()
            ? PowerShellQuote().Replace(word, "$0$0")
            : word.Replace("'", @"'\''", StringComparison.Ordinal);
        return $"'{escaped}'";
    }

    [GeneratedRegex(@"^[A-Za-z0-9_./:=+-]+\z")]
    private static partial Regex PlainWord();

    [GeneratedRegex(@"^(--[A-Za-z][A-Za-z:.-]*(=|\z)|-[A-Za-z])")]
    private static partial Regex FlagName();

    [GeneratedRegex(@"^https?://(localhost|[\d.]+):\d+/?\z")]
    private static partial Regex PlainAddress();

    // PowerShell takes typographic single quotes for quotes too.
    [GeneratedRegex("['\u2018-\u201B]")]
    private static partial Regex PowerShellQuote();
}
