using System.CommandLine;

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
            if (parsed.Errors is [var first, ..])
            {
                var hint = first.SymbolResult is System.CommandLine.Parsing.CommandResult ? " See --help." : "";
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
