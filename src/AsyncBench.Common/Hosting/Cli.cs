using System.CommandLine;
using System.CommandLine.Parsing;

namespace AsyncBench.Common.Hosting;

/// <summary>
/// Runs a command line, so that every program reports faults in one line and with the same exit codes.
/// </summary>
public static class Cli
{
    public static int Run(RootCommand command, IReadOnlyList<string> args)
    {
        // Without a replacer, an argument that starts with @ is text, not the name of a file of more arguments.
        var parsed = command.Parse(args, new ParserConfiguration { ResponseFileTokenReplacer = null });
        try
        {
            // An error about one flag says more than the words that it left unmatched.
            if (parsed.Errors.MinBy(error => error.SymbolResult is CommandResult) is { } first)
            {
                throw UserException.BadInput(Explain(first, parsed).ReplaceLineEndings(" "));
            }

            return parsed.Invoke(new InvocationConfiguration { EnableDefaultExceptionHandler = false });
        }
        catch (UserException fault)
        {
            Console.Error.WriteLine($"error: {fault.Message}");
            return (int)fault.ExitCode;
        }
    }

    private static string Explain(ParseError error, ParseResult parsed) =>
        (error.SymbolResult, parsed.UnmatchedTokens) switch
        {
            (not CommandResult, _) => error.Message,

            // A stray word is not repeated: it may be the rest of a header or of a connection string.
            (CommandResult { Command.Subcommands: [] }, [[not '-', ..], ..]) =>
                "There is a word too many. Put a value with spaces in quotes, and see --help.",
            (_, [var unknown, ..]) =>
                $"There is no {(unknown.StartsWith('-') ? "flag" : "command")} {unknown.Split('=')[0]}. See --help.",
            _ => $"{error.Message} See --help.",
        };
}
