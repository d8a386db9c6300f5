using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Sources.Symbols;

/// <summary>
/// Finds the frames that must be missing from a stack, although no chain of calls leads through them.
/// </summary>
internal static class MissingFrames
{
    private const string Yield = "System.Threading.Thread.Yield";

    /// <summary>
    /// ASP.NET Core calls a handler through a compiled expression, which itself calls only ASP.NET Core and the DI
    /// container. If it seems to call anything else, and the application has no frame, the handler is missing.
    /// </summary>
    public static bool HasLostItsHandler(List<Frame> frames, Frame caller)
    {
        if (frames is not [.., { IsCompiledExpression: true }] || caller.Owner == Owner.Library)
        {
            return false;
        }

        // An inlined handler makes its native calls without any frame.
        if (frames is not [.., var callee, _])
        {
            return true;
        }

        var isItsOwnCall = callee.IsAspNetCore
            || callee.Assembly.StartsWith("Microsoft.Extensions.DependencyInjection", StringComparison.Ordinal);
        return !isItsOwnCall && !frames.Exists(frame => frame.Owner == Owner.Application);
    }

    /// <summary>What a line's own calls prove where optimized code has left no frame for them.</summary>
    public static Frame? CalleeOf(List<string> callsOnLine, IEnumerable<string> callsFromThere, Frame? callee)
    {
        // A middleware does not wait in its call to the next one. A handler beyond that has jumped to the wait.
        if (callee is not null)
        {
            var calls = callsOnLine.Count > 0 ? callsOnLine : callsFromThere;
            var isBeyondPipeline = Waits.Of(callee.Id) is not null && calls.Any(IsNextInPipeline);
            return isBeyondPipeline ? Frame.Nameless : null;
        }

        // These are inlined down to their native call.
        var waits = callsOnLine.FindAll(call => Waits.Of(call) is not null);
        var isInlined = waits is [var only]
            && (Waits.Of(only)?.Kind == WaitKind.SocketReceive || (only == Yield && callsOnLine.Count == 1));
        return isInlined ? Frame.OfRuntime(waits[0]) : null;
    }

    private static bool IsNextInPipeline(string call) =>
        call.StartsWith("Microsoft.AspNetCore.", StringComparison.Ordinal)
            && call.EndsWith("Delegate.Invoke", StringComparison.Ordinal);
}
