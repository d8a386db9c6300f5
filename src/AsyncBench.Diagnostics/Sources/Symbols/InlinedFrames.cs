using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Sources.Symbols;

/// <summary>
/// Restores the frames that the JIT inlined into their callers. Without them a hot logging sink would split into one
/// blocker for each caller, and a one-line action, which is inlined into ASP.NET Core's generated code at once, would
/// be in no stack at all.
/// </summary>
internal sealed class InlinedFrames(AssemblyFiles files)
{
    private const int MaxDepth = 5;

    /// <summary>The JIT inlines methods of up to 100 bytes of IL, and somewhat larger ones that are hot.</summary>
    private const int MaxInlinedBytes = 256;

    /// <summary>
    /// The methods between a frame and the one that it called, the innermost first; null if no chain of calls leads
    /// from the one to the other.
    /// </summary>
    /// <param name="calls">The ids of the caller's calls from the frame's place on.</param>
    public List<FileMethod>? Between(Frame caller, IEnumerable<string> calls, Frame callee) =>
        FindChain(calls, callee, visited: [caller.Id], MaxDepth);

    /// <summary>Empty if one of the calls goes to the callee itself; null if none leads there.</summary>
    private List<FileMethod>? FindChain(IEnumerable<string> calls, Frame callee, HashSet<string> visited, int depth)
    {
        foreach (var call in calls)
        {
            if (IsCallTo(callee, call))
            {
                return [];
            }

            if (depth == 0 || !visited.Add(call))
            {
                continue;
            }

            var inlinable = Find(call).Where(CanBeInlined);
            foreach (var method in inlinable)
            {
                var innerCalls = method.File.Calls(method.Token).Select(inner => inner.TargetId);
                if (FindChain(innerCalls, callee, visited, depth - 1) is { } chain)
                {
                    return [.. chain, method];
                }
            }
        }

        return null;
    }

    /// <summary>
    /// Only the methods' names are compared: a virtual call is written with another type than the one that runs.
    /// </summary>
    public static bool IsCallTo(Frame callee, string callId) =>
        MethodNames.WithoutType(callId) == MethodNames.WithoutType(callee.Id) || Waits.AreOneWait(callId, callee.Id);

    private static bool CanBeInlined(FileMethod method) => method.File.SizeOf(method.Token) is <= MaxInlinedBytes;

    private IEnumerable<FileMethod> Find(string methodId) =>
        Ownership.IsFramework(methodId) ? [] : files.Find(methodId);
}
