using System.CommandLine;
using AsyncBench.Cli.Flags;
using AsyncBench.Cli.Session;
using AsyncBench.Common;
using AsyncBench.Common.CommandLine;
using AsyncBench.Common.Net;
using AsyncBench.Core.Load.Http;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;
using AsyncBench.Diagnosing;
using AsyncBench.Scanning;
using AsyncBench.Scanning.Requests;

namespace AsyncBench.Commands;

internal sealed class ScanCommand
{
    private static readonly string[] KnownMethods =
        ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE"];

    private readonly ProcessFlags _process = new(
        "URL|OPENAPI|FILE.http",
        "The service, its OpenAPI document or a .http file. After --, a command that starts the service. "
            + "A command alone, such as -- dotnet test, is watched until it ends.");
    private readonly BlameFlags _blame = new();
    private readonly Option<Uri?> _url =
        Flag.Of<Uri?>("--url URL", "The service's address, for a document or a .http file.", Network.ParseUrl);
    private readonly Option<string[]> _headers = RequestFlags.HeaderFlag();
    private readonly Option<bool> _insecure = RequestFlags.InsecureFlag();
    private readonly Option<string[]?> _methods = Flag.Of<string[]?>(
        "--methods LIST", "The methods to send. Any but GET and HEAD is sent once.", ParseMethods, "GET,HEAD");
    private readonly Option<string?> _environment =
        Flag.Text("--env NAME", "The environment in http-client.env.json, for a .http file.");
    private readonly Option<string?> _out = RunFlags.OutFlag();
    private readonly Option<Gate?> _gate =
        Flag.Of<Gate?>("--fail-if blocking", "Exit with 3 if there is a blocker that is not allowed.", ParseGate);

    private Option[] RequestOptions => [_url, _headers, _insecure, _methods, _environment];

    public Command Build()
    {
        var command =
            new Command("scan", "Find every endpoint that blocks, or the blocking calls that your tests reach.");
        _process.AddTo(command);
        command.AddOptions([.. _blame.Options, .. RequestOptions, _out, _gate]);
        command.SetAction(Run);
        return command;
    }

    private static string[] ParseMethods(string text)
    {
        var methods = text.ToUpperInvariant().Split([',', ' '], StringSplitOptions.RemoveEmptyEntries);
        return methods.Length > 0 && methods.All(KnownMethods.Contains)
            ? methods
            : throw new FormatException("write HTTP methods with commas between them, such as GET,HEAD,POST");
    }

    private static Gate ParseGate(string text) =>
        text.Trim().Equals(VerdictGate.Blocking.Expression, StringComparison.OrdinalIgnoreCase)
            ? VerdictGate.Blocking
            : throw new FormatException("a scan applies no load, so its one gate is --fail-if blocking");

    private int Run(ParseResult parsed)
    {
        var urlOrFile = _process.ReadTarget(parsed);
        var process = _process.Read(parsed);
        var blame = _blame.Read(parsed);
        if (urlOrFile is not null)
        {
            var methods = parsed.IsGiven(_methods) ? parsed.GetValue(_methods)! : ["GET", "HEAD"];
            var target = ScanTarget.Open(urlOrFile, parsed.GetValue(_url), methods, parsed.GetValue(_environment));
            var headers = ReadHeaders(parsed, target.Service);
            using var session = Open(parsed);
            var scan = new ServiceScan(target, process, headers, parsed.GetValue(_insecure), session.Log);
            return session.Finish(scan.Run(blame, session.Cancellation));
        }

        if (process is not ProcessSelector.Start command || RequestOptions.Any(parsed.IsGiven))
        {
            throw UserException.BadInput(
                "Give the service's URL, its OpenAPI document or a .http file; "
                    + "or only a command, as in -- dotnet test.");
        }

        using var commandSession = Open(parsed);
        return commandSession.Finish(CommandScan.Run(command, blame, commandSession.Log, commandSession.Cancellation));
    }

    /// <summary>Credentials in the URL become a header, as for <c>load</c>.</summary>
    private List<Header> ReadHeaders(ParseResult parsed, Uri service)
    {
        var given = RequestFlags.ReadHeaders(parsed.GetValue(_headers) ?? []);
        Request.Check(new RequestSettings { Headers = given });
        if (Request.AuthorizationIn(service) is { } authorization)
        {
            given.TryAdd("Authorization", authorization);
        }

        return [.. given.Select(header => new Header(header.Key, Template.Expand(header.Value)))];
    }

    private ConsoleSession Open(ParseResult parsed)
    {
        var scenario =
            RunFlags.WithGates(new Scenario { Phases = [] }, parsed.GetValue(_gate) is { } gate ? [gate] : []);
        var plan = new RunPlan(Launcher.Scan, RepeatCommand.Of("asyncbench", parsed), scenario);
        return ToolSession.Open(plan, parsed.GetValue(_out));
    }
}
