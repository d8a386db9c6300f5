using System.Text.RegularExpressions;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>Whose code a frame is.</summary>
internal enum Owner
{
    /// <summary>
    /// The runtime's own threads, tasks, streams and sockets, and code that it generates: the means of waiting, never
    /// the cause.
    /// </summary>
    Runtime,

    /// <summary>The rest of .NET and ASP.NET Core.</summary>
    Framework,

    Library,
    Application,
}

/// <param name="Type">As the runtime spells it, with the compiler's generated names.</param>
internal sealed partial record Frame(string Type, string Method, string Assembly, Owner Owner)
{
    public static readonly Frame Unknown = new("", "(unknown)", "", Owner.Runtime);

    /// <summary>
    /// Stands for a handler that was folded into generated code before the attach, and so has lost its name.
    /// </summary>
    public static readonly Frame Nameless = new("", "(inlined handler)", "", Owner.Application) { IsRestored = true };

    /// <summary>The file and line, where a PDB is at hand.</summary>
    public string? Source { get; init; }

    /// <summary>
    /// Whether the frame is within a <c>lock</c> block or the like; null if its assembly could not be read.
    /// </summary>
    public bool? IsInsideLock { get; init; }

    /// <summary>Whether the frame was not in the trace, because the JIT had folded it into its caller.</summary>
    public bool IsRestored { get; init; }

    /// <summary>
    /// Whether the method's IL shows that it calls the frame above it, so that none is missing between them.
    /// </summary>
    public bool CallsNext { get; init; }

    /// <summary>The type and method without generic arguments, which tells one lambda from another.</summary>
    public string Id { get; } = IdOf(Type, Method);

    /// <summary>Whether it is code that was generated at run time, as ASP.NET Core does to call a handler.</summary>
    public bool IsGenerated => Type == "dynamicClass";

    /// <summary>The type that the author wrote the method in.</summary>
    public string WrittenType =>
        string.Join(
            '.',
            Generics()
                .Replace(Type, "")
                .Split('+')
                .Where(part => !IsCompilers(part))
                .Select(part => FileLocal().Replace(part, ""))
        );

    /// <summary>The method as its author wrote it: no <c>MoveNext</c>, and no <c>&lt;&gt;c__DisplayClass</c>.</summary>
    public string Name
    {
        get
        {
            // An async method or an iterator is MoveNext in a type that is named after it.
            var method = StateMachine().Match(Generics().Replace(Type, "").Split('+')[^1]) is { Success: true } machine
                ? machine.Groups["method"].Value
                : Generics().Replace(Method, "");
            return Join(WrittenType, Written(method));
        }
    }

    public static string IdOf(string type, string method) =>
        $"{Generics().Replace(type, "")}.{Generics().Replace(method, "")}";

    public static bool IsMain(string? method) => method is "Main" or "<Main>" or "<Main>$";

    public override string ToString() => Source is null ? Name : $"{Name} at {Source}";

    private static bool IsCompilers(string type) => type.StartsWith('<') && !FileLocal().IsMatch(type);

    private static string Join(string type, string method) =>
        type == "" ? method
        : method.StartsWith('(') ? $"{type} {method}"
        : $"{type}.{method}";

    private static string Written(string method) =>
        method switch
        {
            "<Main>$" or "<Main>" => "Main",
            ".ctor" => "(constructor)",
            ".cctor" => "(static constructor)",
            ['g' or 's', 'e', 't', '_', .. var property] => property,
            _ when Nested().Match(method) is { Success: true } nested => nested.Groups["local"]
                is { Success: true } local
                ? Written(nested.Groups["outer"].Value) is var outer && outer.StartsWith('(')
                    ? local.Value
                    : $"{outer}.{local.Value}"
                : $"{Written(nested.Groups["outer"].Value)} (lambda)",

            // An explicit implementation is named after its interface too, with dashes for dots in a state machine's name.
            _ => method.Split('.', '-')[^1],
        };

    [GeneratedRegex(@"`\d+|\[.*\]")]
    private static partial Regex Generics();

    [GeneratedRegex(@"^<(?<method>.+)>d(__\d+)?$")]
    private static partial Regex StateMachine();

    [GeneratedRegex(@"^<(?<outer>.+)>(b__|g__(?<local>[^|]+))")]
    private static partial Regex Nested();

    [GeneratedRegex("<[^>]*>F[0-9A-F]+__")]
    private static partial Regex FileLocal();
}
