using System.CommandLine;
using AsyncBench.Commands;
using AsyncBench.Common.Hosting;
using AsyncBench.Diagnostics.Attaching;

var root = new RootCommand(
    "Shows what blocking calls cost a .NET web server, and finds them in yours. With no command: run quick."
)
{
    RunCommand.Create(),
    ListCommand.Create(),
    LoadCommand.Create(),
    DiagnoseCommand.Create(),
    SizeCommand.Create(),
    ReportCommand.Create(),
    ExportCommand.Create(),
    Guard.Command(),
};

// Flags without a command belong to run, as in `asyncbench --cores 4`.
var isForRun =
    args is []
    || (
        args[0].StartsWith('-')
        && !root.Options.Any(option => option.Name == args[0] || option.Aliases.Contains(args[0]))
    );
return Cli.Run(root, isForRun ? ["run", .. args] : args);
