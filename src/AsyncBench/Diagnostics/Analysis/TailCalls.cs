namespace AsyncBench.Diagnostics.Analysis;

/// <summary>
/// A hot method that ends with its wait jumps there and leaves no frame. Where it was called through a delegate, no IL
/// leads to it either. A stack from before it was hot, with the same wait above the same caller, still shows it.
/// </summary>
internal sealed class TailCalls(IEnumerable<CallStack> stacks)
{
    private readonly ILookup<(Wait, string, string?), CallStack> _byCaller = stacks
        .Where(stack => stack.Waiter is { CallsNext: true })
        .SelectMany(stack => stack.Frames, (stack, caller) => (Stack: stack, Caller: caller))
        .ToLookup(entry => Key(entry.Stack, entry.Caller), entry => entry.Stack);

    /// <summary>The stack that shows this one's missing frames, if there is one beyond doubt; else itself.</summary>
    public CallStack Undo(CallStack stack)
    {
        if (stack is not { Wait.Kind: WaitKind.Certain, Waiter: not null, WaiterCallsWait: false })
        {
            return stack;
        }

        var caller = stack.Frames.SkipWhile(frame => frame != stack.Waiter).First(frame => !frame.IsRestored);
        var fuller = _byCaller[Key(stack, caller)].Where(other => other.Site != stack.Site);
        return fuller.DistinctBy(other => other.Site).ToList() is [var only] ? only : stack;
    }

    private static (Wait, string, string?) Key(CallStack stack, Frame caller) => (stack.Wait, caller.Id, caller.Source);
}
