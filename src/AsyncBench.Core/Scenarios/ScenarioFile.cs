using System.Text;
using System.Text.Json;
using AsyncBench.Common.Hosting;

namespace AsyncBench.Core.Scenarios;

/// <summary>Reads scenarios: the built-in ones by name, and the user's by path.</summary>
public static class ScenarioFile
{
    public const int MaxLength = 1024 * 1024;

    /// <summary>The built-in scenarios, in the order that a newcomer would try them.</summary>
    public static readonly IReadOnlyList<string> BuiltIn =
    [
        "quick",
        "styles",
        "classic",
        "burst",
        "flood",
        "remedies",
        "slow-query",
    ];

    public static string BuiltInText(string name)
    {
        using var reader = new StreamReader(
            typeof(ScenarioFile).Assembly.GetManifestResourceStream(name.ToLowerInvariant())
                ?? throw UserException.BadInput(
                    $"There is no built-in scenario '{name}'. Use one of {string.Join(", ", BuiltIn)}."
                )
        );
        return reader.ReadToEnd();
    }

    public static Scenario Open(string nameOrPath)
    {
        if (BuiltIn.Contains(nameOrPath, StringComparer.OrdinalIgnoreCase))
        {
            return Parse(BuiltInText(nameOrPath), nameOrPath);
        }

        var scenario = Parse(ReadText(nameOrPath), nameOrPath);
        var folder = Path.GetDirectoryName(nameOrPath) ?? "";
        return scenario with
        {
            Name = scenario.Name ?? Path.GetFileNameWithoutExtension(nameOrPath),
            Request = Locate(scenario.Request),
            Phases = [.. scenario.Phases.Select(phase => phase with { Request = Locate(phase.Request) })],
        };

        RequestSettings? Locate(RequestSettings? request) =>
            request?.BodyFile is { } file ? request with { BodyFile = Path.Combine(folder, file) } : request;
    }

    public static Scenario Parse(string json, string source)
    {
        Scenario scenario;
        try
        {
            scenario = JsonSerializer.Deserialize<Scenario>(json, JsonFormat.Scenarios)
                ?? throw new JsonException(null, "$", 0, 0);
        }
        catch (JsonException fault)
        {
            throw UserException.BadInput($"{source}, line {fault.LineNumber + 1}: {JsonFaults.Explain(fault)}");
        }

        ScenarioRules.Require(ScenarioRules.Check(scenario), source);

        // Published figures are for the file's own settings, whatever flags change later.
        return scenario with
        {
            Phases =
            [
                .. scenario.Phases.Select(phase =>
                    phase.Published is { Server: null } published
                        ? phase with
                        {
                            Published = published with
                            {
                                Server = ServerSettings.Merge(scenario.Server, phase.Server) ?? new(),
                            },
                        }
                        : phase
                ),
            ],
        };
    }

    private static string ReadText(string path)
    {
        try
        {
            using var reader = new StreamReader(path, new UTF8Encoding(false, throwOnInvalidBytes: true));
            var text = new char[MaxLength + 1];
            var length = reader.ReadBlock(text);
            return length <= MaxLength
                ? new string(text, 0, length)
                : throw UserException.BadInput(
                    $"{path}: a scenario file may be at most 1 MiB. Put a large body in a bodyFile."
                );
        }
        catch (DecoderFallbackException)
        {
            throw UserException.BadInput($"{path}: this is not Unicode text. Save it as UTF-8.");
        }
        catch (Exception fault) when (fault is IOException or UnauthorizedAccessException or ArgumentException)
        {
            throw UserException.BadInput(
                File.Exists(path)
                    ? $"{path}: {fault.Message}"
                    : $"'{Secrets.HideInUrl(path)}' is neither a file nor a built-in scenario "
                        + $"({string.Join(", ", BuiltIn)})."
            );
        }
    }
}
