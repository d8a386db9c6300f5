using System.CommandLine;
using AsyncBench.Common.Hosting;
using AsyncBench.Core.CommandLine;
using AsyncBench.Core.Load.Http;
using AsyncBench.Core.Output;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;
using AsyncBench.Export;

namespace AsyncBench.Commands;

internal static class ExportCommand
{
    public static Command Create()
    {
        var name = Arguments.Required("NAME|FILE", "A built-in scenario or a scenario file.");
        var url = Flag.Of("--url URL", "The server to load.", ParseUrl, $"the file's, or {WebServerTarget.DefaultUrl}");
        var gates = RunFlags.GateFlag();
        var k6 = new Command("k6", "Print a k6 script with a scenario's phases, requests and gates.") { name, url };
        var load = new LoadFlags(k6);
        k6.Options.Add(gates);

        k6.SetAction(parsed =>
        {
            var named = ScenarioFile.Open(parsed.GetRequiredValue(name)!);
            var request = new RequestSettings
            {
                Url = parsed.GetValue(url) is { } given ? Template.Literal(given.OriginalString.Trim()) : null,
            };
            var scenario = RunFlags.WithGates(
                named.Request is null && named.Phases.All(phase => phase.Request is null)
                    ? load.Read(parsed).ForWebServer(parsed.GetRequiredValue(name), fallback: "")
                    : load.Read(parsed).ForService(named, request),
                parsed.GetValue(gates)
            );
            scenario = scenario.WithEachPhase(phase =>
                phase with
                {
                    Request = Prepare(RequestSettings.Merge(phase.Request, request)!),
                }
            );

            List<string> notes = [.. Notes(scenario)];
            Console.Write(ListCommand.EscapeToAscii(K6Script.Write(scenario, notes.Add)));
            notes.Distinct().ToList().ForEach(note => Console.Error.WriteLine($"note: {PlainText.Safe(note)}"));
        });
        return new Command("export", "Turn a scenario into a script for another load tool.") { k6 };
    }

    private static Uri ParseUrl(string text) =>
        Network.ParseUrl(text) is { UserInfo: "", Query: "" } url
            ? url
            : throw new FormatException(
                "credentials and query values would end up in the script; put the URL in a scenario file, "
                    + "with ${NAME} for each secret"
            );

    private static RequestSettings Prepare(RequestSettings request)
    {
        Request.Check(request);
        return request with
        {
            Url = request.Url ?? WebServerTarget.DefaultUrl,
            BodyFile = request.BodyFile is { } file ? Path.GetFullPath(file) : null,
        };
    }

    private static IEnumerable<string> Notes(Scenario scenario)
    {
        if (!scenario.KeepServer && scenario.Phases.Count > 1)
        {
            yield return "k6 starts no servers, so each phase meets the thread pool as the one before left it, "
                + "not a cold one.";
        }

        var headers = scenario.Phases.SelectMany(phase => phase.Request?.Headers ?? new Dictionary<string, string>());
        foreach (
            var (header, _) in headers.Where(header =>
                header.Key.ToUpperInvariant() is "AUTHORIZATION" or "COOKIE"
                && !Template.Parts(header.Value).Any(part => part.IsVariable)
            )
        )
        {
            yield return $"The script holds the {header} header as the scenario file does. "
                + $"Write ${{NAME}} there to keep it in the environment.";
        }

        foreach (var phase in scenario.Phases.Where(phase => phase.Server is not null))
        {
            yield return $"{phase.Name}: k6 cannot apply server settings. Start the server with: "
                + $"{Schedule.Describe(phase.Server)}.";
        }
    }
}
