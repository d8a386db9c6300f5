using System.CommandLine;
using System.CommandLine.Parsing;

namespace AsyncBench.Common.Hosting;

/// <summary>Runs a command line, so that every program reports faults in one line and with the same exit codes.</summary>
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
                var hint = first.SymbolResult is CommandResult ? " See --help." : "";
                throw UserException.BadInput(first.Message.ReplaceLineEndings(" ") + hint);
            }

            return parsed.Invoke(new InvocationConfiguration { EnableDefaultExceptionHandler = false });
        }
        catch (UserException fault)
        {
            Console.Error.WriteLine($"error: {fault.Message}");
            return (int)fault.ExitCode;
        }
    }
}
