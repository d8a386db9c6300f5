using System.CommandLine;
using AsyncBench.Common.Hosting;
using AsyncBench.Core.CommandLine;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;

var command = new RootCommand(
    "Loads a running WebServer, and prints its threads and throughput. With no flags: the classic schedule."
);
var url = Flag.Of("--url URL", "Where WebServer listens.", Network.ParseUrl, WebServerTarget.DefaultUrl);
command.Options.Add(url);
var load = new LoadFlags(command);
var run = new RunFlags(command, repeats: false);

command.SetAction(parsed =>
{
    var plan = run.Plan(
        parsed,
        Launcher.WebClient,
        load.Read(parsed).ForWebServer(nameOrPath: null, fallback: "classic")
    );
    return new Measurement(plan).Run(
        (runner, cancellation) =>
        {
            // Visual Studio starts the three programs at once, and people open their terminals in any order.
            var server = new WebServerTarget(
                parsed.GetValue(url) ?? new Uri(WebServerTarget.DefaultUrl),
                patience: TimeSpan.FromSeconds(30),
                runner.Tell
            );
            return runner.Run(server.Open, cancellation);
        }
    );
});

return Cli.Run(command, args);
