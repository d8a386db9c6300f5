using System.CommandLine;
using System.Net;
using System.Net.Sockets;
using AsyncBench.Common.Hosting;
using Microsoft.AspNetCore.Connections;
using WebServer;
using WebServer.Databases;

const string DefaultDb = "127.0.0.1:9000";

var command = new RootCommand("A Kestrel server with each way of waiting side by side.");
var flags = new ServerFlags(
    command,
    defaultPort: 5000,
    "How long /sleep, /delay and a PostgreSQL query wait. DbServer has its own."
);
var db = Flag.Of("--db HOST:PORT", "Where DbServer listens.", Network.ParseHostAndPort, DefaultDb);
var noDb = new Option<bool>("--no-db") { Description = "Connect to no DbServer, as a downstream server needs none." };
var probePort = Flag.Count(
    "--probe-port N",
    "The probe's port. Clients find it by themselves.",
    0,
    IPEndPoint.MaxPort,
    "a free one"
);
var minThreads = Flag.Count("--min-threads N", "The thread pool's minimum.", 1, Flag.MaxThreads, "the processor count");
var poolSize = Flag.Count(
    "--db-pool-size N",
    "The most database connections.",
    1,
    100_000,
    "no limit; on PostgreSQL, Npgsql's 100"
);
var postgres = Flag.Text(
    "--postgres CONNECTION",
    "Query PostgreSQL instead of DbServer. Also read from ASYNCBENCH_POSTGRES."
);
var downstreamUrl = Flag.Of(
    "--downstream URL",
    "A second WebServer, for /http-result and /http-async.",
    Downstream.ParseUrl
);
Array.ForEach<Option>([db, noDb, probePort, minThreads, poolSize, postgres, downstreamUrl], command.Options.Add);

command.SetAction(parsed =>
{
    OpenFiles.Require("WebServer", connections: 0, OpenFiles.Limit);
    using var stop = flags.StopSignal(parsed);
    var (address, delay) = (flags.Address(parsed), flags.Delay(parsed));
    SetMinThreads(parsed.GetValue(minThreads));

    var connectionString = parsed.GetValue(postgres) ?? Environment.GetEnvironmentVariable("ASYNCBENCH_POSTGRES");
    IDatabase database =
        connectionString is { Length: > 0 } ? new PostgresDatabase(connectionString, delay, parsed.GetValue(poolSize))
        : parsed.GetValue(noDb) ? new NoDatabase()
        : new MockDatabase(parsed.GetValue(db) ?? IPEndPoint.Parse(DefaultDb), parsed.GetValue(poolSize));
    var downstream = new Downstream(parsed.GetValue(downstreamUrl));
    var handlers = new HandlerMeter();
    var probeListener = Network.Listen(
        new IPEndPoint(address.Address, parsed.GetValue(probePort) ?? 0),
        "--probe-port"
    );
    new Probe(handlers, database, downstream, delay).Start(probeListener);

    // The empty builder reads no settings files and logs nothing, so that neither changes what is measured.
    var builder = WebApplication.CreateEmptyBuilder(new WebApplicationOptions());
    builder.WebHost.UseKestrelCore().ConfigureKestrel(kestrel => kestrel.Listen(address));
    builder.Services.AddRoutingCore().AddSingleton<IHostLifetime, SilentLifetime>();
    var app = builder.Build();
    app.MapGroup("").AddEndpointFilter(handlers).MapWaysOfWaiting(database, downstream, delay);
    app.MapStatus(((IPEndPoint)probeListener.LocalEndPoint!).Port);
    Start(app, address);

    ThreadPool.GetMinThreads(out var minimum, out _);
    Console.WriteLine($"WebServer is listening on {app.Urls.Single()} with a minimum of {minimum} threads.");
    stop.Wait();
});

return Cli.Run(command, args);

static void SetMinThreads(int? count)
{
    ThreadPool.GetMinThreads(out _, out var ioThreads);
    if (count is { } minimum && !ThreadPool.SetMinThreads(minimum, ioThreads))
    {
        throw UserException.BadInput(
            $"The runtime refused --min-threads {minimum}. "
                + "Remove the thread limits from runtimeconfig.json and DOTNET_ThreadPool_* variables."
        );
    }
}

static void Start(WebApplication app, IPEndPoint address)
{
    try
    {
        app.Start();
    }
    catch (Exception fault) when (fault.InnerException is AddressInUseException || fault is SocketException)
    {
        throw Network.CannotListen(
            address,
            (fault as SocketException)?.SocketErrorCode ?? SocketError.AddressAlreadyInUse,
            "--port"
        );
    }
}
