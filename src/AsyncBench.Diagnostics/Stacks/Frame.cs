namespace AsyncBench.Diagnostics.Stacks;

/// <summary>Whose code a frame is.</summary>
internal enum Owner
{
    /// <summary>
    /// The runtime's threads, tasks, streams, sockets and generated code: the means of a wait, never its cause.
    /// </summary>
    Runtime,

    /// <summary>The rest of .NET and ASP.NET Core.</summary>
    Framework,
    Library,
    Application,

    /// <summary>A test project, or the framework that runs it.</summary>
    Tests,
}

/// <summary>One method on a stack, named as the runtime spells it, with compiler-generated names.</summary>
internal sealed record Frame(string Type, string Method, string Assembly, Owner Owner)
{
    /// <summary>Code whose name was lost, or that has none.</summary>
    public static readonly Frame Unknown = new("", "(unknown)", "", Owner.Runtime);

    /// <summary>A handler that was inlined into generated code before the attach, and so has lost its name.</summary>
    public static readonly Frame Nameless = Restored("", "(inlined handler)");

    /// <summary>The file's path and the line, as in <c>/src/Orders.cs:12</c>, where a PDB is at hand.</summary>
    public string? Line { get; init; }

    /// <summary>The same with the file's name alone.</summary>
    public string? Source => Line?[(Line.LastIndexOfAny(['/', '\\']) + 1)..];

    /// <summary>Whether it is within a <c>lock</c> block or the like; null if its assembly is unreadable.</summary>
    public bool? IsInsideLock { get; init; }

    /// <summary>Whether the frame was not in the trace, because the JIT had inlined it into its caller.</summary>
    public bool IsRestored { get; init; }

    /// <summary>Whether its IL calls the frame above it, so that none is missing between them.</summary>
    public bool CallsNext { get; init; }

    /// <summary>For the application's last frame: the async form of what it called, if the metadata has one.</summary>
    public string? AsyncForm { get; init; }

    public string Id { get; } = MethodNames.Id(Type, Method);

    /// <summary>The method as its author wrote it.</summary>
    public string Name => MethodNames.AsWritten(Type, Method);

    public bool IsAspNetCore => Assembly.StartsWith("Microsoft.AspNetCore", StringComparison.Ordinal);

    /// <summary>Whether it is the program's Main, which goes on on a pool thread after an <c>await</c>.</summary>
    public bool IsMain => Name.EndsWith(".Main", StringComparison.Ordinal);

    public bool IsNameless => Method == Nameless.Method;

    /// <summary>Whether it was compiled from an expression tree, as ASP.NET Core does to call a handler.</summary>
    public bool IsCompiledExpression =>
        Type == "dynamicClass" && Method.StartsWith("lambda_method", StringComparison.Ordinal);

    /// <summary>An inlined method of the application, of which only the name is known.</summary>
    public static Frame Restored(string type, string method) =>
        new(type, method, "", Owner.Application) { IsRestored = true };

    /// <summary>A call to the runtime that optimized code has inlined.</summary>
    public static Frame OfRuntime(string id) =>
        new(
            id[..id.LastIndexOf('.')],
            MethodNames.WithoutType(id),
            "System.Private.CoreLib",
            Owner.Runtime)
        { IsRestored = true };

    public override string ToString() => Source is null ? Name : $"{Name} at {Source}";
}
