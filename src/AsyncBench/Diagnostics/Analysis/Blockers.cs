using AsyncBench.Core.Results;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>Ranks the places where pool threads waited, grouped by the code that makes the wait.</summary>
internal static class Blockers
{
    private const int Most = 20;
    private const int MostCallers = 5;

    private const string RaiseMinimum =
        "Where that cannot be done, raise the pool's minimum; 'asyncbench size' says how far.";

    private const string NamelessAdvice =
        "The caller is an endpoint's own handler, which the JIT had inlined before the attach. "
        + "To get its name, attach before its first request, or start the service with -- COMMAND.";

    public static List<Blocker> Rank(IReadOnlyList<PoolState> states, Func<Blocked, bool> isAllowed)
    {
        var stacks = states.SelectMany(state => state.Blocked).Select(blocked => blocked.Seen.Stack).ToHashSet();
        var whole = stacks.ToDictionary(stack => stack, new TailCalls(stacks).Undo);
        List<Timed> times =
        [
            .. from state in states
            from blocked in state.Blocked
            select new Timed(blocked, whole[blocked.Seen.Stack], blocked.Seen.Weight * state.Seconds),
        ];
        var total = times.Sum(time => time.Seconds);
        var blockers = times.GroupBy(time => time.Stack.Site).Select(place => Describe([.. place], total, isAllowed));
        return [.. blockers.OrderByDescending(blocker => blocker.Share).Take(Most)];
    }

    private static Blocker Describe(List<Timed> times, double total, Func<Blocked, bool> isAllowed)
    {
        var nearest = Commonest(times, time => time.Stack.Nearest?.Id).FirstOrDefault();
        var stack = times.First(time => nearest is null || time.Stack.Nearest?.Id == nearest).Stack;
        var method = stack.Nearest;
        var library = stack.Waiter is { Owner: not Owner.Application } waiter ? waiter.Assembly : null;
        var holder = DescribeHolder(times);
        var fix = library is null ? stack.Wait.Fix : $"{LibraryFix(library, method, holder)} {RaiseMinimum}";
        return new Blocker
        {
            Method = method == Frame.Nameless ? null : method?.Name,
            Source = method?.Source,
            Library = library,
            LibraryCall = library is null ? null : LibraryCall(stack, library).Name,
            BlockedIn = stack.Wait.Name,
            Share = total > 0 ? Math.Round(times.Sum(time => time.Seconds) / total, 4) : 0,
            Callers = [.. Commonest(times, time => OtherCaller(time.Stack, method)).Take(MostCallers)],
            Stack = Lines(stack),
            Holder = holder,
            Fix = method == Frame.Nameless ? $"{fix} {NamelessAdvice}" : fix,
            Allowed = times.TrueForAll(time => isAllowed(time.Blocked)),
        };
    }

    /// <summary>Where the application entered the library, or a library that is built on it, such as Dapper.</summary>
    private static Frame LibraryCall(CallStack stack, string library) =>
        stack
            .Frames.TakeWhile(frame => frame != stack.Nearest)
            .Where(frame => frame.Owner != Owner.Runtime)
            .Last(frame => frame.Assembly == library || (frame.Owner == Owner.Library && stack.Nearest is not null));

    private static string? OtherCaller(CallStack stack, Frame? method) =>
        stack
            .ApplicationFrames.FirstOrDefault(frame => frame.Name != method?.Name && frame != Frame.Nameless)
            ?.ToString();

    private static Holder? DescribeHolder(List<Timed> times)
    {
        if (Commonest(times, time => time.Blocked.Holder?.Stack).FirstOrDefault() is not { } stack)
        {
            return null;
        }

        var isPoolThread = times.Exists(time => time.Blocked.Holder == (stack, true));
        var blockedIn = stack.Wait.Kind == WaitKind.Unclear ? null : stack.Wait.Name;
        return new Holder((stack.Nearest ?? stack.Waiter)?.ToString(), blockedIn, isPoolThread, Lines(stack));
    }

    private static string LibraryFix(string library, Frame? method, Holder? holder) =>
        holder is not null ? "The threads queue behind the holder: do its slow work at start-up, or make it async."
        : method is not null ? $"The wait is inside {library}: call the async form of its method, and await it."
        : $"{library} blocks with none of your code on the stack: look for an async mode, or a newer version.";

    private static List<string> Lines(CallStack stack) => [.. stack.Frames.Select(frame => frame.ToString())];

    /// <summary>The keys, from the one with the most blocked time to the least.</summary>
    private static IEnumerable<T> Commonest<T>(List<Timed> times, Func<Timed, T?> key)
        where T : class =>
        times
            .GroupBy(key)
            .OrderByDescending(same => same.Sum(time => time.Seconds))
            .Select(same => same.Key)
            .OfType<T>();

    private sealed record Timed(Blocked Blocked, CallStack Stack, double Seconds);
}
