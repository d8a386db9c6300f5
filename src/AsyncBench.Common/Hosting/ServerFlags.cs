using System.CommandLine;
using System.Net;

namespace AsyncBench.Common.Hosting;

/// <summary>The flags that DbServer and WebServer share.</summary>
public sealed class ServerFlags
{
    public const string DefaultDelayText = "10ms";

    public static readonly TimeSpan DefaultDelay = TimeSpan.FromMilliseconds(10);

    private readonly int _defaultPort;
    private readonly Option<int?> _port;
    private readonly Option<TimeSpan?> _delay;
    private readonly Option<IPAddress> _host = Flag.Of(
        "--host ADDRESS",
        "The address to listen on.",
        Network.ParseHost,
        "127.0.0.1"
    );
    private readonly Option<bool> _supervised = new("--supervised") { Hidden = true };

    public ServerFlags(Command command, int defaultPort, string delayDescription)
    {
        _defaultPort = defaultPort;
        _port = Flag.Count(
            "--port N",
            "The port to listen on; 0 takes a free one.",
            0,
            IPEndPoint.MaxPort,
            $"{defaultPort}"
        );
        _delay = Flag.Time("--delay TIME", delayDescription, DefaultDelayText);
        Array.ForEach<Option>([_host, _port, _delay, _supervised], command.Options.Add);
    }

    public IPEndPoint Address(ParseResult parsed) =>
        new(parsed.GetValue(_host) ?? IPAddress.Loopback, parsed.GetValue(_port) ?? _defaultPort);

    public TimeSpan Delay(ParseResult parsed) => parsed.GetValue(_delay) ?? DefaultDelay;

    public StopSignal StopSignal(ParseResult parsed) => new(parsed.GetValue(_supervised));
}
