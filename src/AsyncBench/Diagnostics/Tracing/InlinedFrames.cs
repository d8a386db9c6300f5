using AsyncBench.Diagnostics.Analysis;

namespace AsyncBench.Diagnostics.Tracing;

/// <summary>A method in an assembly's file.</summary>
internal sealed record FileMethod(AssemblyFile File, int Token);

/// <summary>
/// Restores the frames that the JIT folded into their callers. Without them a hot logging sink would split into one
/// blocker for each caller, and a one-line action, which is folded into ASP.NET Core's generated code at once, would be
/// in no stack at all.
/// </summary>
/// <param name="files">The assemblies of the application and its libraries.</param>
internal sealed class InlinedFrames(Symbols symbols, IEnumerable<AssemblyFile> files)
{
    private const int MostDepth = 5;

    /// <summary>
    /// The JIT inlines methods of up to 100 bytes of IL, and somewhat larger ones where they are hot.
    /// </summary>
    private const int LargestInlined = 256;

    /// <summary>
    /// The methods between a frame and the one that it called, the innermost first, and whether the IL bears them out.
    /// </summary>
    /// <param name="calls">
    /// The calls in the caller's IL from the frame's place onwards, where its file can be read.
    /// </param>
    /// <param name="callee">Null if the caller is the leaf.</param>
    public (List<FileMethod> Methods, bool IsProven) Between(Frame caller, IEnumerable<string> calls, Frame? callee)
    {
        // The JIT's own record adds what no IL shows: the calls of generated code, and virtual calls that it guessed.
        var reported = symbols.InlinedInto(caller.Id);
        return callee is not null && Chain(calls.Concat(reported), callee, visited: [caller.Id], MostDepth) is { } chain
            ? (chain, true)
            : (caller.IsGenerated ? [.. reported.Take(1).SelectMany(Find).Take(1)] : [], false);
    }

    /// <summary>Empty if one of the calls is the callee's own; null if none leads there.</summary>
    private List<FileMethod>? Chain(IEnumerable<string> calls, Frame callee, HashSet<string> visited, int depth)
    {
        foreach (var call in calls)
        {
            // A virtual call is written with another type than the one that runs.
            if (
                call.EndsWith(callee.Id[callee.Id.LastIndexOf('.')..], StringComparison.Ordinal)
                || Waits.AreOneWait(call, callee.Id)
            )
            {
                return [];
            }

            foreach (
                var method in depth > 0 && visited.Add(call)
                    ? Find(call).Where(method => method.File.SizeOf(method.Token) <= LargestInlined)
                    : []
            )
            {
                if (
                    Chain(method.File.Calls(method.Token).Select(inner => inner.Id), callee, visited, depth - 1) is
                    { } chain
                )
                {
                    return [.. chain, method];
                }
            }
        }

        return null;
    }

    private IEnumerable<FileMethod> Find(string id) =>
        Ownership.IsFramework(id)
            ? []
            : files.SelectMany(file => file.Find(id).Select(token => new FileMethod(file, token)));
}
