using System.CommandLine;
using AsyncBench.Commands;
using AsyncBench.Common.CommandLine;
using AsyncBench.Diagnosing;

var root = new RootCommand(
    "Shows what blocking calls cost a .NET web server, and finds them in yours. With no command: run quick.")
{
    new RunCommand().Build(),
    new ListCommand().Build(),
    new LoadCommand().Build(),
    new ScanCommand().Build(),
    new DiagnoseCommand().Build(),
    new WatchCommand().Build(),
    new SizeCommand().Build(),
    new ReportCommand().Build(),
    new ExportCommand().Build(),
    Watchdog.Command(),
};

// Flags without a command belong to run, as in `asyncbench --cores 4`. --help and --version do not.
var rootFlags = root.Options.SelectMany(option => option.Aliases.Append(option.Name));
if (args.Length == 0 || (args[0].StartsWith('-') && !rootFlags.Contains(args[0])))
{
    args = ["run", .. args];
}

return CommandRunner.Run(root, args);
