using System.Text.Json;
using AsyncBench.Common;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Scanning.HttpFiles;

/// <summary>The variables of an http-client.env.json, which is beside a .http file or in a folder above it.</summary>
internal static class HttpEnvironment
{
    private const string FileName = "http-client.env.json";
    private const string Shared = "$shared";
    private const int MaxMebibytes = 1;

    /// <param name="name">That of <c>--env</c>; null for the shared variables alone.</param>
    public static Dictionary<string, HttpText> Read(string httpFile, string? name)
    {
        var path = Find(new FileInfo(httpFile).Directory);
        string[] paths = path is null ? [] : [path, $"{path}.user"];
        var files = paths.Where(File.Exists).Select(Parse).ToList();
        var names = files.SelectMany(file => file.Keys).Where(key => key != Shared).Distinct().ToList();
        if (name is not null && !names.Contains(name, StringComparer.OrdinalIgnoreCase))
        {
            throw UserException.BadInput(path is null
                ? $"--env needs a {FileName} beside {httpFile}, or in a folder above it."
                : $"{path} has no environment '{name}'. It has: {string.Join(", ", names)}.");
        }

        // Later values win: a named environment's over the shared ones, and the user's file over the team's.
        var variables = new Dictionary<string, HttpText>(StringComparer.OrdinalIgnoreCase);
        var byName = files.SelectMany(file => file).ToLookup(entry => entry.Key, StringComparer.OrdinalIgnoreCase);
        var chosen = byName[Shared].Concat(name is null ? [] : byName[name]);
        foreach (var (variable, value) in chosen.SelectMany(environment => environment.Value ?? []))
        {
            variables[variable] = new HttpText([PartOf(variable, value)]);
        }

        return variables;
    }

    private static TextPart PartOf(string variable, JsonElement value) =>
        value.ValueKind == JsonValueKind.Object
            ? new TextPart(Value: null)
            {
                Fault =
                    $"{variable} comes from a secret provider, which is not supported; use {{{{$processEnv NAME}}}}",
            }
            : new TextPart(value.ValueKind == JsonValueKind.String ? value.GetString() : value.GetRawText());

    private static string? Find(DirectoryInfo? folder)
    {
        if (folder is null)
        {
            return null;
        }

        var path = Path.Combine(folder.FullName, FileName);
        return File.Exists(path) ? path : Find(folder.Parent);
    }

    private static Dictionary<string, Dictionary<string, JsonElement>?> Parse(string path)
    {
        try
        {
            var text = TextFile.Read(path, MaxMebibytes);
            return JsonSerializer.Deserialize<Dictionary<string, Dictionary<string, JsonElement>?>>(
                text, JsonFormat.Scenarios)
                ?? [];
        }
        catch (JsonException fault)
        {
            throw UserException.BadInput(
                $"{path}, line {fault.LineNumber + 1}: write environments with variables, "
                    + """as in { "dev": { "host": "http://localhost:5080" } }.""");
        }
    }
}
