using System.Text.Json;
using AsyncBench.Common;

namespace AsyncBench.Core.Scenarios;

/// <summary>Reads scenarios: the built-in ones by name, and the user's by path.</summary>
public static class ScenarioFile
{
    public const int MaxMebibytes = 1;

    /// <summary>The built-in scenarios, in the order that a newcomer would try them.</summary>
    public static readonly IReadOnlyList<string> BuiltIn =
        ["quick", "styles", "classic", "burst", "flood", "remedies", "slow-query"];

    private static string BuiltInNames => string.Join(", ", BuiltIn);

    public static string BuiltInText(string name)
    {
        var resource = typeof(ScenarioFile).Assembly.GetManifestResourceStream(name.ToLowerInvariant())
            ?? throw UserException.BadInput($"There is no built-in scenario '{name}'. Use one of {BuiltInNames}.");
        using var reader = new StreamReader(resource);
        return reader.ReadToEnd();
    }

    public static Scenario Open(string nameOrPath)
    {
        if (BuiltIn.Contains(nameOrPath, StringComparer.OrdinalIgnoreCase))
        {
            return Parse(BuiltInText(nameOrPath), nameOrPath);
        }

        if (!File.Exists(nameOrPath))
        {
            throw UserException.BadInput(
                $"'{Secrets.MaskUrl(nameOrPath)}' is neither a file nor a built-in scenario ({BuiltInNames}).");
        }

        var scenario = Parse(TextFile.Read(nameOrPath, MaxMebibytes), nameOrPath);
        var folder = Path.GetDirectoryName(nameOrPath) ?? "";
        var phases = scenario.Phases.Select(phase => phase with { Request = WithBodyFileIn(folder, phase.Request) });
        return scenario with
        {
            Name = scenario.Name ?? Path.GetFileNameWithoutExtension(nameOrPath),
            Request = WithBodyFileIn(folder, scenario.Request),
            Phases = [.. phases],
        };
    }

    /// <param name="source">The file's name, for errors.</param>
    public static Scenario Parse(string json, string source)
    {
        var scenario = Deserialize(json, source);
        ScenarioRules.Require(ScenarioRules.Check(scenario), source);
        return scenario.WithEachPhase(phase => WithPublishedServer(phase, scenario));
    }

    private static Scenario Deserialize(string json, string source)
    {
        try
        {
            return JsonSerializer.Deserialize<Scenario>(json, JsonFormat.Scenarios)
                ?? throw new JsonException(null, "$", 0, 0);
        }
        catch (JsonException fault)
        {
            throw UserException.BadInput($"{source}, line {fault.LineNumber + 1}: {JsonFaults.Explain(fault)}");
        }
    }

    /// <summary>Published figures are for the file's own server settings, whatever flags change later.</summary>
    private static Phase WithPublishedServer(Phase phase, Scenario scenario)
    {
        if (phase.Published is not { Server: null } published)
        {
            return phase;
        }

        var server = ServerSettings.Merge(scenario.Server, phase.Server) ?? new ServerSettings();
        return phase with { Published = published with { Server = server } };
    }

    private static RequestSettings? WithBodyFileIn(string folder, RequestSettings? request) =>
        request?.BodyFile is { } file ? request with { BodyFile = Path.Combine(folder, file) } : request;
}
