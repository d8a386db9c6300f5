using System.Text.RegularExpressions;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Sources.Symbols;

/// <summary>
/// Tells application code from libraries. The application is what its deps.json lists as built from a project, and
/// each assembly whose name starts with the same word as the program's, as Shop.Data does for Shop.Api.
/// </summary>
/// <param name="program">The name of the assembly with Main.</param>
/// <param name="own">Patterns for further assemblies of the application.</param>
internal sealed partial class Ownership(string? program, IEnumerable<string> projects, IReadOnlyList<string> own)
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

    private static readonly string[] TestFrameworks =
    [
        "xunit",
        "nunit",
        "NUnit3",
        "MSTest",
        "TUnit",
        "testhost",
        "Microsoft.TestPlatform",
        "Microsoft.VisualStudio.TestPlatform",
        "Microsoft.Testing",
    ];

    private readonly Dictionary<string, Owner> _owners = [];
    private readonly HashSet<string> _projects = projects.ToHashSet(StringComparer.OrdinalIgnoreCase);

    /// <summary>Whether an assembly refers to a test framework.</summary>
    public Func<string, bool> IsTestProject { get; init; } = _ => false;

    public static bool IsTestFramework(string assembly) =>
        Array.Exists(TestFrameworks, name => IsWithin(assembly, name));

    public static bool IsFramework(string name) =>
        IsWithin(name, "System") || IsWithin(name, "Microsoft.AspNetCore") || IsWithin(name, "Microsoft.Extensions");

    /// <summary>By its namespace, for .NET Framework's few large assemblies, and for text that names none.</summary>
    public static bool IsRuntimeType(string type) => RuntimeTypes().IsMatch(type);

    public Owner Of(string assembly, string type)
    {
        var isRuntimeAssembly = Array.Exists(RuntimeAssemblies, name => IsWithin(assembly, name));
        var isOfNetFramework = assembly is "mscorlib" or "System" or "System.Core" && IsRuntimeType(type);
        if (isRuntimeAssembly || isOfNetFramework || type is "ILStubClass" or "dynamicClass")
        {
            return Owner.Runtime;
        }

        if (!_owners.TryGetValue(assembly, out var owner))
        {
            owner = OwnerOf(assembly);
            _owners[assembly] = owner;
        }

        if (owner != Owner.Application)
        {
            return owner == Owner.Library && IsFramework(type) ? Owner.Framework : owner;
        }

        // Source generators put the framework's code into the application's assembly. But an application's own
        // extension methods are often in the framework's namespaces too.
        var isGenerated = type.Contains(".Generated.", StringComparison.Ordinal)
            || type.Contains(".SourceGeneration.", StringComparison.Ordinal);
        return isGenerated && IsFramework(type) ? Owner.Framework : Owner.Application;
    }

    private Owner OwnerOf(string assembly)
    {
        if (own.Any(pattern => NamePattern.Matches(pattern, assembly)))
        {
            return Owner.Application;
        }

        if (IsTestFramework(assembly))
        {
            return Owner.Tests;
        }

        var firstWord = program?.Split('.')[0];
        var sharesFirstWord = firstWord is not (null or "Microsoft" or "System") && IsWithin(assembly, firstWord);
        if (assembly == program || _projects.Contains(assembly) || sharesFirstWord)
        {
            var isTestHelper = assembly != program && TestHelpers().IsMatch(assembly);
            return isTestHelper || IsTestProject(assembly) ? Owner.Tests : Owner.Application;
        }

        return IsFramework(assembly) ? Owner.Framework : Owner.Library;
    }

    public static bool IsWithin(string name, string prefix) =>
        name == prefix || name.StartsWith($"{prefix}.", StringComparison.Ordinal);

    [GeneratedRegex(
        @"^(Interop|ILStubClass|dynamicClass|Internal\.Runtime|Microsoft\.Win32|System\.[^.]+$"
            + @"|System\.(Threading|Runtime|Reflection|Collections|Linq|IO|Text\.\w+$|Security\.Cryptography"
            + @"|Net\.(Sockets|Security|Dns|NameResolutionPal|Unsafe\w+|FixedSizeReader|TlsStream|PooledStream)))\b")]
    private static partial Regex RuntimeTypes();

    // Shop.Tests.Common or Shop.TestUtils, which may use no test framework themselves.
    [GeneratedRegex(@"\.(\w*Tests|Testing|Test(Util|Helper|Support|Kit|Double)\w*)(\.|$)")]
    private static partial Regex TestHelpers();
}
