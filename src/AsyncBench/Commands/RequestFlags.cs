using System.CommandLine;
using System.Text.RegularExpressions;
using AsyncBench.Cli.Flags;
using AsyncBench.Common;
using AsyncBench.Common.CommandLine;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Commands;

/// <summary>The flags that say what to send. Their values may be secrets, so no error repeats them.</summary>
internal sealed partial class RequestFlags
{
    private readonly Option<string?> _method =
        Flag.Text("--method -X METHOD", "The request's method. [default: GET; POST with a body]");
    private readonly Option<string[]> _headers = HeaderFlag();
    private readonly Option<string?> _body = Flag.Text("--body TEXT", "The request's body.");
    private readonly Option<string?> _bodyFile = Flag.Text("--body-file FILE", "A file to send as the body.");
    private readonly Option<bool> _insecure = InsecureFlag();

    public IReadOnlyList<Option> Options => [_method, _headers, _body, _bodyFile, _insecure];

    public static Option<string[]> HeaderFlag() =>
        Flag.Repeatable("--header -H NAME:VALUE", "A header, such as \"Accept: application/json\".", text => text);

    public static Option<bool> InsecureFlag() =>
        Flag.Switch("--insecure -k", "Accept any certificate, such as a development one.");

    public bool AreGiven(ParseResult parsed) => Options.Any(parsed.IsGiven);

    /// <summary>The scenario for a URL or a scenario file, with these flags and the load flags applied.</summary>
    public Scenario ReadScenario(ParseResult parsed, LoadOverrides load, string urlOrFile)
    {
        var request = ReadRequest(parsed);
        if (urlOrFile.Contains("://", StringComparison.Ordinal))
        {
            return load.ForService(named: null, request with { Url = Template.Literal(urlOrFile) });
        }

        if (!File.Exists(urlOrFile))
        {
            throw UserException.BadInput(
                "The target is neither a scenario file nor a URL that starts with http:// or https://.");
        }

        var scenario = load.ForService(ScenarioFile.Open(urlOrFile), request);
        if (scenario.Phases.Any(phase => phase.Server is not null))
        {
            throw UserException.BadInput(
                $"{urlOrFile}: server settings are for 'asyncbench run', which starts its own servers. Remove them.");
        }

        return scenario;
    }

    /// <summary>The shell has already expanded variables, so what is left of <c>${NAME}</c> is literal text.</summary>
    private RequestSettings ReadRequest(ParseResult parsed)
    {
        var body = parsed.GetValue(_body);
        var bodyFile = parsed.GetValue(_bodyFile);
        if (body is not null && bodyFile is not null)
        {
            throw UserException.BadInput("--body and --body-file both give the body. Keep one.");
        }

        if (body is ['@', .. var file] && (File.Exists(file) || FileName().IsMatch(file)))
        {
            throw UserException.BadInput(
                "--body sends its text as it is, and does not read @FILE as curl does. Use --body-file FILE.");
        }

        var headers = ReadHeaders(parsed.GetValue(_headers) ?? []);
        return new RequestSettings
        {
            Method = parsed.GetValue(_method),
            Headers = headers.Count > 0 ? headers : null,
            Body = body is null ? null : Template.Literal(body),
            BodyFile = bodyFile,
            Insecure = parsed.GetValue(_insecure) ? true : null,
        };
    }

    /// <summary>A header that is given twice becomes one, with both values.</summary>
    public static Dictionary<string, string> ReadHeaders(string[] lines)
    {
        var headers = new Dictionary<string, string>(StringComparer.OrdinalIgnoreCase);
        foreach (var line in lines)
        {
            if (line.Split(':', 2) is not [var name, var text])
            {
                throw UserException.BadInput(
                    "A header needs a colon after its name, as in -H \"Accept: application/json\".");
            }

            var value = Template.Literal(text.Trim(' '));
            var separator = name.Equals("Cookie", StringComparison.OrdinalIgnoreCase) ? "; " : ", ";
            headers[name] = headers.TryGetValue(name, out var earlier) ? earlier + separator + value : value;
        }

        return headers;
    }

    [GeneratedRegex(@"^[\w./\\:~-]+\z")]
    private static partial Regex FileName();
}
