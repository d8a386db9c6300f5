using System.CommandLine;
using System.CommandLine.Parsing;
using AsyncBench.Common;
using AsyncBench.Common.CommandLine;
using AsyncBench.Diagnosing;

namespace AsyncBench.Commands;

/// <summary>The flags that name a process, and the words around <c>--</c>.</summary>
internal sealed class ProcessFlags(string targetName, string targetDescription)
{
    public const string HowToName =
        "Name the process in one way: --pid N, --process NAME, --diagnostic-port PATH, or -- COMMAND to start it.";

    private readonly Argument<string[]> _words = new($"{targetName} [-- COMMAND]".TrimStart())
    {
        Description = targetDescription,
    };
    private readonly Option<int?> _pid = Flag.Count("--pid N", "The process to attach to.", Bounds.Positive);
    private readonly Option<string?> _name =
        Flag.Text("--process NAME", "The process to attach to, by the name of its program or its main .dll.");
    private readonly Option<string?> _port =
        Flag.Text("--diagnostic-port PATH", "Wait for the process that is started with DOTNET_DiagnosticPorts=PATH.");
    private readonly Option<int?> _cores = Arguments.Cores();
    private readonly Option<int?> _minThreads = Arguments.MinThreads();

    private Option[] Options => [_pid, _name, _port, _cores, _minThreads];

    public void AddTo(Command command)
    {
        command.Add(_words);
        command.AddOptions(Options);
    }

    public bool AreGiven(ParseResult parsed) => Options.Any(parsed.IsGiven) || CommandOf(parsed).Count > 0;

    /// <summary>The word before <c>--</c>; null if there is none.</summary>
    public string? ReadTarget(ParseResult parsed)
    {
        // The parser gives the words before and after -- as one list.
        var words = (parsed.GetValue(_words) ?? [])[..^CommandOf(parsed).Count];
        if (Array.Find(words, word => word.StartsWith('-')) is { } flag)
        {
            throw UserException.BadInput(CommandRunner.NoSuchFlag(flag));
        }

        if (words.Length > (targetName == "" ? 0 : 1))
        {
            throw UserException.BadInput("There is a word too many. Put -- before a command that starts the service.");
        }

        return words.FirstOrDefault();
    }

    public ProcessSelector Read(ParseResult parsed)
    {
        var command = CommandOf(parsed);
        bool[] selectors = [parsed.IsGiven(_pid), parsed.IsGiven(_name), parsed.IsGiven(_port), command.Count > 0];
        if (selectors.Count(isGiven => isGiven) != 1)
        {
            throw UserException.BadInput(HowToName);
        }

        if (command is [var program, ..])
        {
            if (program.Contains('=') && !File.Exists(program))
            {
                throw UserException.BadInput(
                    "The command after -- starts with NAME=VALUE, which only a shell understands. "
                        + "Set the variable before asyncbench, and the service inherits it.");
            }

            return new ProcessSelector.Start(command, parsed.GetValue(_cores), parsed.GetValue(_minThreads));
        }

        if (parsed.IsGiven(_cores) || parsed.IsGiven(_minThreads))
        {
            throw UserException.BadInput(
                "--cores and --min-threads take effect when a process starts, so they need -- COMMAND.");
        }

        if (parsed.GetValue(_port) is { } port)
        {
            return new ProcessSelector.DiagnosticPort(port);
        }

        return parsed.GetValue(_pid) is { } id
            ? new ProcessSelector.Id(id)
            : new ProcessSelector.Name(parsed.GetValue(_name)!);
    }

    private static List<string> CommandOf(ParseResult parsed) =>
        [.. parsed.Tokens.SkipWhile(token => token.Type != TokenType.DoubleDash).Skip(1).Select(token => token.Value)];
}
