using System.CommandLine;
using AsyncBench.Common.Hosting;
using AsyncBench.Core.CommandLine;
using AsyncBench.Core.Load.Http;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Commands;

/// <summary>
/// The flags that say what to send to a service. Their values may be secrets, so no error repeats them.
/// </summary>
internal sealed class RequestFlags
{
    private readonly Option<string?> _method = Flag.Text(
        "--method -X METHOD",
        "The request's method. [default: GET; POST with a body]"
    );
    private readonly Option<string[]> _headers = Flag.Repeatable(
        "--header -H NAME:VALUE",
        "A header, such as \"Accept: application/json\".",
        text => text
    );
    private readonly Option<string?> _body = Flag.Text("--body TEXT", "The request's body.");
    private readonly Option<string?> _bodyFile = Flag.Text("--body-file FILE", "A file to send as the body.");
    private readonly Option<bool> _insecure = new("--insecure", "-k")
    {
        Description = "Accept any certificate, such as a development one.",
    };

    public RequestFlags(Command command) =>
        Array.ForEach<Option>([_method, _headers, _body, _bodyFile, _insecure], command.Options.Add);

    public bool AreGiven(ParseResult parsed) =>
        new Option[] { _method, _headers, _body, _bodyFile, _insecure }.Any(option =>
            parsed.GetResult(option) is { Implicit: false }
        );

    /// <summary>The scenario for a URL or a scenario file. Every request in it has been checked.</summary>
    public Scenario Scenario(ParseResult parsed, LoadFlags load, string urlOrFile)
    {
        var isUrl = urlOrFile.Contains("://", StringComparison.Ordinal);
        if (!isUrl && !File.Exists(urlOrFile))
        {
            throw UserException.BadInput(
                "The target is neither a scenario file nor a URL that starts with http:// or https://."
            );
        }

        var scenario = load.Read(parsed)
            .ForService(isUrl ? null : ScenarioFile.Open(urlOrFile), Settings(parsed, isUrl ? urlOrFile : null));
        if (scenario.Phases.Any(phase => phase.Server is not null))
        {
            throw UserException.BadInput(
                $"{urlOrFile}: server settings are for 'asyncbench run', which starts its own servers. Remove them."
            );
        }

        foreach (var request in scenario.Phases.Select(ServiceTarget.Settings).Distinct())
        {
            _ = new Request(request);
        }

        return scenario;
    }

    private RequestSettings Settings(ParseResult parsed, string? url)
    {
        if (parsed.GetValue(_body) is not null && parsed.GetValue(_bodyFile) is not null)
        {
            throw UserException.BadInput("--body and --body-file both give the body. Keep one.");
        }

        // The shell has had its turn at variables, so what is left is literal text.
        var headers = (parsed.GetValue(_headers) ?? [])
            .Select(header =>
                header.Split(':', 2) is [var name, var value]
                    ? (Name: name, Value: Template.Literal(value.Trim(' ')))
                    : throw UserException.BadInput(
                        "A header needs a colon after its name, as in -H \"Accept: application/json\"."
                    )
            )
            .GroupBy(header => header.Name, header => header.Value, StringComparer.OrdinalIgnoreCase)
            .ToDictionary(
                same => same.Key,
                same => string.Join(same.Key.Equals("Cookie", StringComparison.OrdinalIgnoreCase) ? "; " : ", ", same)
            );
        return new RequestSettings
        {
            Url = url is null ? null : Template.Literal(url),
            Method = parsed.GetValue(_method),
            Headers = headers.Count > 0 ? headers : null,
            Body = parsed.GetValue(_body) is { } body ? Template.Literal(body) : null,
            BodyFile = parsed.GetValue(_bodyFile),
            Insecure = parsed.GetValue(_insecure) ? true : null,
        };
    }
}
