using System.Text.Json.Nodes;
using AsyncBench.Core.Scenarios;
using static AsyncBench.Export.JavaScript;

namespace AsyncBench.Export;

/// <summary>A scenario as a k6 script. The phases become data, and k6.js holds the code that reads it.</summary>
internal static class K6Script
{
    /// <param name="note">Told of everything that k6 cannot do as the scenario says.</param>
    public static string Write(Scenario scenario, Action<string> note)
    {
        var planned = K6Schedule.Plan(scenario, note);
        var options = new JsonObject
        {
            ["discardResponseBodies"] = true,
            ["maxRedirects"] = 0,
            ["userAgent"] = "asyncbench",
            ["insecureSkipTLSVerify"] = scenario.Phases.All(phase => phase.Request?.Insecure == true),
            ["summaryTrendStats"] = new JsonArray("avg", "med", "p(90)", "p(99)", "max"),

            // k6 would tag every metric with the URL, which may hold a secret.
            ["systemTags"] = new JsonArray("scenario", "status", "method", "error_code", "expected_response"),
            ["scenarios"] = new JsonObject(
                planned.Select(phase => KeyValuePair.Create<string, JsonNode?>(phase.Key, phase.Executor))
            ),
            ["thresholds"] = K6Thresholds.Of(scenario, planned, note),
        };
        if (scenario.Phases.DistinctBy(phase => phase.Request?.Insecure == true).Count() > 1)
        {
            note("k6 checks certificates in all phases or in none, so the script checks them in all.");
        }

        var phases = planned.Select(phase =>
            $"  {Literal(phase.Key)}: {{\n{string.Concat(Fields(phase).Select(field => $"    {field},\n"))}  }},\n"
        );
        using var code = new StreamReader(typeof(K6Script).Assembly.GetManifestResourceStream("k6.js")!);
        var halves = code.ReadToEnd().Split("// DATA\n");
        return $"{halves[0]}export const options = {Literal(options)};\n\nconst phases = "
            + $"{{\n{string.Concat(phases)}}};\n{halves[1]}";
    }

    private static string Body(RequestSettings request) =>
        request.BodyFile is { } file ? $"open({Literal(file)}, \"b\")"
        : request.Body is { } body ? Expression(body)
        : "null";

    private static IEnumerable<string> Fields(K6Phase planned)
    {
        var (phase, request) = (planned.Phase, planned.Phase.Request!.To(planned.Phase.Endpoint));
        var headers = (request.Headers ?? new Dictionary<string, string>()).Select(header =>
            $"[{Literal(header.Key)}]: {Expression(header.Value)}"
        );
        yield return $"name: {Literal(phase.Name)}";
        yield return $"method: {Literal(request.Verb)}";
        yield return $"url: {Expression(request.Url!, isUrl: true)}";
        yield return $"headers: {{{string.Join(", ", headers)}}}";
        yield return $"body: {Body(request)}";
        yield return $"timeout: {Literal(K6Schedule.Time(phase.Timeout))}";
        if (phase.Duration is { } duration)
        {
            yield return $"seconds: {Literal(duration.TotalSeconds)}";
        }

        if (phase.Think is { } think)
        {
            yield return $"think: [{Literal(think.Shortest.TotalSeconds)}, {Literal(think.Longest.TotalSeconds)}]";
        }

        if (planned.RampSeconds is { } ramp)
        {
            yield return $"ramp: {Literal(ramp)}";
        }
    }
}
