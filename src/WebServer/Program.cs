using System.CommandLine;
using System.Globalization;
using System.Net;
using System.Net.Sockets;
using AsyncBench.Common;
using AsyncBench.Common.CommandLine;
using AsyncBench.Common.Net;
using Microsoft.AspNetCore.Connections;
using WebServer;
using WebServer.Databases;

// Figures are written alike on every machine, although SqlClient needs the cultures to be there.
CultureInfo.DefaultThreadCurrentCulture = CultureInfo.InvariantCulture;

var flags = new ServerFlags(
    ServerDefaults.WebPort,
    delayDescription: "How long /sleep, /delay and a real database's query wait. DbServer has its own.");
var databaseFlags = new DatabaseFlags();
var probePort =
    Flag.Count("--probe-port N", "The probe's port. Clients find it by themselves.", ServerFlags.Ports, "a free one");
var minThreads =
    Flag.Count("--min-threads N", "The thread pool's minimum.", ServerDefaults.MinThreads, "the processor count");
var downstreamUrl =
    Flag.Of("--downstream URL", "A second WebServer, for /http-result and /http-async.", Downstream.ParseUrl);
var command = new RootCommand("A Kestrel server with each way of waiting side by side.");
command.AddOptions([.. flags.Options, .. databaseFlags.Options, probePort, minThreads, downstreamUrl]);
command.SetAction(Serve);
return CommandRunner.Run(command, args);

void Serve(ParseResult parsed)
{
    OpenFiles.Require("WebServer", connections: 0, OpenFiles.Limit);
    using var stop = flags.ListenForStop(parsed);
    var address = flags.Address(parsed);
    var delay = flags.Delay(parsed);
    if (parsed.GetValue(minThreads) is { } count)
    {
        SetMinThreads(count);
    }

    var database = databaseFlags.Open(parsed, delay);
    var downstream = new Downstream(parsed.GetValue(downstreamUrl));
    var timer = new TimerWaits(delay);
    var handlers = new HandlerMeter();
    var probeAddress = new IPEndPoint(address.Address, parsed.GetValue(probePort) ?? 0);
    var probeListener = Network.Listen(probeAddress, "--probe-port");
    new Probe(handlers, database, downstream, timer, TimeProvider.System).Start(probeListener);

    // The empty builder reads no settings files and logs nothing, so that neither changes what is measured.
    var builder = WebApplication.CreateEmptyBuilder(new WebApplicationOptions());
    builder.WebHost.UseKestrelCore().ConfigureKestrel(kestrel => kestrel.Listen(address));
    builder.Services.AddRoutingCore().AddSingleton<IHostLifetime, SilentLifetime>();
    var app = builder.Build();
    app.MapGroup("").AddEndpointFilter(handlers).MapWaysOfWaiting(database, downstream, timer);
    app.MapStatus(((IPEndPoint)probeListener.LocalEndPoint!).Port);
    Start(app, address);

    ThreadPool.GetMinThreads(out var minimum, out _);
    Terminal.Print($"WebServer is listening on {app.Urls.Single()} with a minimum of {minimum} threads.");
    stop.Wait();
}

static void SetMinThreads(int count)
{
    ThreadPool.GetMinThreads(out _, out var ioThreads);
    if (!ThreadPool.SetMinThreads(count, ioThreads))
    {
        throw UserException.BadInput(
            $"The runtime refused --min-threads {count}. "
                + "Remove the thread limits from runtimeconfig.json and DOTNET_ThreadPool_* variables.");
    }
}

static void Start(WebApplication app, IPEndPoint address)
{
    try
    {
        app.Start();
    }
    catch (IOException fault) when (fault.InnerException is AddressInUseException)
    {
        throw Network.CannotListen(address, SocketError.AddressAlreadyInUse, "--port");
    }
    catch (SocketException fault)
    {
        throw Network.CannotListen(address, fault.SocketErrorCode, "--port");
    }
}
