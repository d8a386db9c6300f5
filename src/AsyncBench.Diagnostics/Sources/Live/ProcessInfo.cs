using System.Runtime.CompilerServices;
using Microsoft.Diagnostics.NETCore.Client;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>What a process says of itself.</summary>
/// <param name="CommandLine">It may hold secrets, so it is never printed or saved.</param>
/// <param name="Program">The name of the assembly with Main; empty until the runtime has loaded that.</param>
internal sealed record ProcessInfo(int Id, string CommandLine, string Program, string RuntimeVersion)
{
    /// <summary>The client library has this call and its answer, but keeps both internal.</summary>
    private const string Answer =
        "Microsoft.Diagnostics.NETCore.Client.ProcessInfo, Microsoft.Diagnostics.NETCore.Client";

    private static readonly string[] SdkPrograms =
    [
        "dotnet", "dotnet-watch", "dotnet-format", "MSBuild", "VBCSCompiler", "csc", "vbc", "fsc", "rzc", "ILLink",
        "vstest.console", "datacollector", "NuGet.CommandLine.XPlat", "dotnet-getdocument", "GetDocument.Insider",
    ];

    /// <summary>By the program's name, since a command line on Windows lacks the assembly that it runs.</summary>
    public bool IsSdk => SdkPrograms.Contains(Program, StringComparer.OrdinalIgnoreCase);

    public int? MajorVersion => int.TryParse(RuntimeVersion.Split('.')[0], out var major) ? major : null;

    public bool CanTraceWithoutStacks => MajorVersion >= 9;

    /// <exception cref="EventPipeException">The process did not answer.</exception>
    public static ProcessInfo Read(DiagnosticsClient client, CancellationToken cancellation)
    {
        var answer = EventPipe.Ask(token => Task.Run(() => GetProcessInfo(client), token), cancellation);
        return new ProcessInfo(
            (int)IdOf(answer), CommandLineOf(answer), ProgramOf(answer) ?? "", VersionOf(answer) ?? "");
    }

    [UnsafeAccessor(UnsafeAccessorKind.Method)]
    [return: UnsafeAccessorType(Answer)]
    private static extern object GetProcessInfo(DiagnosticsClient client);

    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "get_ProcessId")]
    private static extern ulong IdOf([UnsafeAccessorType(Answer)] object answer);

    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "get_CommandLine")]
    private static extern string CommandLineOf([UnsafeAccessorType(Answer)] object answer);

    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "get_ManagedEntrypointAssemblyName")]
    private static extern string? ProgramOf([UnsafeAccessorType(Answer)] object answer);

    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "get_ClrProductVersionString")]
    private static extern string? VersionOf([UnsafeAccessorType(Answer)] object answer);
}
