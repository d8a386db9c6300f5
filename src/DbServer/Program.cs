using System.CommandLine;
using AsyncBench.Common.Hosting;
using AsyncBench.Common.Timing;
using DbServer;

var command = new RootCommand("A mock database: a line in, a fixed delay, and 100 out.");
var flags = new ServerFlags(command, defaultPort: 9000, "How long each command takes.");

command.SetAction(parsed =>
{
    InlineCompletions.Enable();
    using var stop = flags.StopSignal(parsed);
    var listener = Network.Listen(flags.Address(parsed), "--port");
    var database = new Database(flags.Delay(parsed), new PreciseTimer(), Console.Error);

    _ = database.AcceptAsync(listener);
    Console.WriteLine(
        $"DbServer is listening on {listener.LocalEndPoint} with a delay of {Duration.Format(flags.Delay(parsed))}."
    );
    stop.Wait();
});

return Cli.Run(command, args);
