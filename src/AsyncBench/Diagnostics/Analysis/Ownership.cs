using System.Text.Json;
using System.Text.Json.Nodes;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>
/// Tells application code from libraries. The application is what its deps.json lists as built from a project. Where
/// that file is out of reach, it is the program's own assembly and those whose name starts with the same word, as
/// Shop.Data does for Shop.Api.
/// </summary>
internal sealed class Ownership(string? program, IEnumerable<string> modulePaths)
{
    private static readonly string[] RuntimeAssemblies =
    [
        "System.Private.CoreLib",
        "System.Threading",
        "System.Collections",
        "System.Linq",
        "System.IO.Pipes",
        "System.IO.Compression",
        "System.Net.Sockets",
        "System.Net.Security",
        "System.Net.NameResolution",
        "System.Net.Primitives",
    ];

    private readonly HashSet<string> _projects = modulePaths
        .SelectMany(Projects)
        .ToHashSet(StringComparer.OrdinalIgnoreCase);

    public Owner Of(string assembly, string type)
    {
        if (
            type is "ILStubClass" or "dynamicClass"
            || Array.Exists(RuntimeAssemblies, name => IsWithin(assembly, name))
        )
        {
            return Owner.Runtime;
        }

        // Source generators put the framework's code, under its namespaces, into the application's assembly.
        return IsFramework(type) || IsFramework(assembly) ? Owner.Framework
            : assembly == program
            || (
                _projects.Count > 0
                    ? _projects.Contains(assembly)
                    : program is not null && IsWithin(assembly, program.Split('.')[0])
            )
                ? Owner.Application
            : Owner.Library;
    }

    public static bool IsFramework(string name) =>
        IsWithin(name, "System") || IsWithin(name, "Microsoft.AspNetCore") || IsWithin(name, "Microsoft.Extensions");

    private static bool IsWithin(string name, string prefix) =>
        name == prefix || name.StartsWith($"{prefix}.", StringComparison.Ordinal);

    /// <summary>The assemblies of the projects in the deps.json that belongs to a module, if it has one.</summary>
    private static IEnumerable<string> Projects(string modulePath)
    {
        try
        {
            var file = Path.ChangeExtension(modulePath, ".deps.json");
            var dependencies = File.Exists(file) ? JsonNode.Parse(File.ReadAllText(file)) : null;
            return
            [
                .. from target in dependencies?["targets"]?.AsObject() ?? []
                from library in target.Value?.AsObject() ?? []
                where (string?)dependencies?["libraries"]?[library.Key]?["type"] == "project"
                from assembly in library.Value?["runtime"]?.AsObject() ?? []
                select Path.GetFileNameWithoutExtension(assembly.Key),
            ];
        }
        catch (Exception fault)
            when (fault is JsonException or InvalidOperationException or IOException or UnauthorizedAccessException)
        {
            return [];
        }
    }
}
