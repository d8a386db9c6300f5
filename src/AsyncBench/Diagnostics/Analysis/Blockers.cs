using AsyncBench.Core.Results;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>Ranks the places where pool threads waited, grouped by the code that makes the wait.</summary>
internal static class Blockers
{
    private const int Most = 20;
    private const int MostCallers = 5;

    private const string NamelessAdvice =
        " The caller is an endpoint's own handler, which the JIT had inlined before the attach. "
        + "To get its name, attach before its first request, or start the service with -- COMMAND.";

    public static List<Blocker> Rank(IEnumerable<PoolState> states, Func<Blocked, bool> isAllowed)
    {
        var times = states
            .SelectMany(state =>
                state.Blocked.Select(blocked => new Timed(blocked, blocked.Seen.Weight * state.Seconds))
            )
            .ToList();
        var (total, fuller) = (
            times.Sum(time => time.Seconds),
            Fuller([.. times.Select(time => time.Stack).Distinct()])
        );
        return
        [
            .. times
                .Select(time => time with { Stack = fuller.GetValueOrDefault(time.Stack, time.Stack) })
                .GroupBy(time => time.Stack.Site)
                .Select(place => Describe([.. place], total, isAllowed))
                .OrderByDescending(blocker => blocker.Share)
                .Take(Most),
        ];
    }

    /// <summary>
    /// A hot method that ends with its wait jumps there and leaves no frame. Where it was called through a delegate, no
    /// IL leads to it either. A stack from before it was hot, with the same wait above the same caller, then stands in
    /// for the later ones.
    /// </summary>
    private static Dictionary<CallStack, CallStack> Fuller(List<CallStack> stacks)
    {
        var proven = stacks
            .Where(stack => stack.Waiter is { CallsNext: true })
            .SelectMany(stack =>
                stack.Frames.Select(caller => (Key: (stack.Wait, caller.Id, caller.Source), Stack: stack))
            )
            .ToLookup(entry => entry.Key, entry => entry.Stack);
        return stacks
            .Where(stack => stack is { Wait.Kind: WaitKind.Certain, Waiter: not null, WaiterCallsWait: false })
            .Select(stack =>
                (
                    Stack: stack,
                    Caller: stack.Frames.SkipWhile(frame => frame != stack.Waiter).First(frame => !frame.IsRestored)
                )
            )
            .Select(doubted =>
                (
                    doubted.Stack,
                    Others: proven[(doubted.Stack.Wait, doubted.Caller.Id, doubted.Caller.Source)]
                        .Where(other => other.Site != doubted.Stack.Site)
                )
            )
            .Where(doubted => doubted.Others.DistinctBy(other => other.Site).Count() == 1)
            .ToDictionary(doubted => doubted.Stack, doubted => doubted.Others.First());
    }

    private static Blocker Describe(List<Timed> times, double total, Func<Blocked, bool> isAllowed)
    {
        var nearest = Commonest(times, time => time.Stack.ApplicationFrames is [var first, ..] ? first.Id : null)
            .FirstOrDefault();

        // Of the stacks through the commonest method, the fullest: it has lost the fewest frames to inlining.
        var stack = times
            .Select(time => time.Stack)
            .Where(stack => nearest is null || (stack.ApplicationFrames is [var first, ..] && first.Id == nearest))
            .MaxBy(stack => Math.Min(stack.ApplicationFrames.Count, 2 * MostCallers))!;
        var method = stack.ApplicationFrames is [var own, ..] ? own : null;
        var library = stack.Waiter is { Owner: not Owner.Application } waiter ? waiter.Assembly : null;
        var libraryCall = library is null
            ? null
            : stack
                .Frames.TakeWhile(frame => frame != method)
                .Last(frame =>
                    frame.Owner != Owner.Runtime
                    && (frame.Assembly == library || (method is not null && frame.Owner == Owner.Library))
                );
        var holder = Commonest(times, time => time.Blocked.Holder?.Stack)
            .Select(held => times.First(time => time.Blocked.Holder?.Stack == held).Blocked.Holder)
            .FirstOrDefault();
        return new Blocker
        {
            Method = method == Frame.Nameless ? null : method?.Name,
            Source = method?.Source,
            Library = library,
            LibraryCall = libraryCall?.Name,
            BlockedIn = stack.Wait.Name,
            Share = total > 0 ? Math.Round(times.Sum(time => time.Seconds) / total, 4) : 0,
            Callers =
            [
                .. Commonest(times, time =>
                        time.Stack.ApplicationFrames.FirstOrDefault(frame =>
                                frame.Name != method?.Name && frame != Frame.Nameless
                            )
                            ?.ToString()
                    )
                    .Take(MostCallers),
            ],
            Stack = Lines(stack),
            Holder = holder is var (held, isPoolThread)
                ? new Holder(
                    (held.ApplicationFrames is [var inner, ..] ? inner : held.Waiter)?.ToString(),
                    held.Wait.Kind == WaitKind.Unclear ? null : held.Wait.Name,
                    isPoolThread,
                    Lines(held)
                )
                : null,
            Fix =
                (library is null ? stack.Wait.Fix : LibraryFix(library, method is not null, holder is not null))
                + (method == Frame.Nameless ? NamelessAdvice : ""),
            Allowed = times.TrueForAll(time => isAllowed(time.Blocked)),
        };
    }

    private static string LibraryFix(string library, bool isCalledByApplication, bool hasHolder) =>
        (
            hasHolder ? "The threads queue behind the holder: do its slow work at start-up, or make it async."
            : isCalledByApplication ? $"The wait is inside {library}: call the async form of its method, and await it."
            : $"{library} blocks with none of your code on the stack: "
                + "look for an async or buffered mode in its settings, or a newer version."
        ) + " Where that cannot be done, raise the pool's minimum; 'asyncbench size' says how far.";

    private static List<string> Lines(CallStack stack) => [.. stack.Frames.Select(frame => frame.ToString())];

    private static IEnumerable<T> Commonest<T>(List<Timed> times, Func<Timed, T?> key)
        where T : class =>
        times
            .GroupBy(key)
            .OrderByDescending(group => group.Sum(time => time.Seconds))
            .Select(group => group.Key)
            .OfType<T>();

    private sealed record Timed(Blocked Blocked, double Seconds)
    {
        public CallStack Stack { get; init; } = Blocked.Seen.Stack;
    }
}
