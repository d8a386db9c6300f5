using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>Ranks the places where pool threads waited, grouped by the code that makes the wait.</summary>
internal sealed class Blockers(AllowList allowList, ColdStacks coldStacks)
{
    private const int MaxBlockers = 20;
    private const int MaxCallers = 5;

    public IReadOnlyList<RouteTraffic> Traffic { get; init; } = [];

    /// <summary>The work that waited in a starved pool; 0 for a pool that was not starved.</summary>
    public long Backlog { get; init; }

    public Func<ThreadStack, bool> IsPoolThread { get; init; } = _ => true;

    /// <summary>Whether each method of the application that calls a library is a blocker of its own.</summary>
    public bool SplitsByCaller { get; init; }

    public List<Blocker> Rank(IEnumerable<BlockedTime> times) =>
        [.. Group(times).Take(MaxBlockers).Select(group => group.Blocker)];

    /// <summary>Each blocker with its times, the largest first.</summary>
    public IEnumerable<(Blocker Blocker, List<BlockedTime> Times)> Group(IEnumerable<BlockedTime> blocked)
    {
        var all = blocked.ToList();
        var stacks = all.Select(time => time.Thread.Stack).ToHashSet();
        var fullStacks = stacks.ToDictionary(stack => stack, coldStacks.RestoreFrames);
        var places = fullStacks.Values.Distinct()
            .ToDictionary(stack => stack, stack => (PlaceOf(stack), CallerOf(stack)));
        var totalSeconds = all.Sum(time => time.Seconds);
        return all
            .Select(time => new PlacedTime(time, fullStacks[time.Thread.Stack]))
            .GroupBy(time => places[time.Stack])
            .OrderByDescending(place => place.Sum(time => time.Seconds))
            .Select(place => (Describe([.. place], totalSeconds), place.Select(time => time.Time).ToList()));
    }

    private string? CallerOf(CallStack stack) => SplitsByCaller ? stack.NearestApplicationFrame?.Id : null;

    /// <summary>
    /// One call to a library is one place, whichever of its waits a thread is in. A log sink is one for all calls.
    /// </summary>
    private static (string? Call, WaitSite? Site) PlaceOf(CallStack stack)
    {
        var isCalled = stack.LibraryCall is not null && stack.NearestApplicationFrame is not null;
        var isSink = BlockerContexts.Of(stack) == BlockerContext.Logging;

        // Once a method is inlined, only its lambda is left of it.
        var call = stack.LibraryCall?.Name.Replace(" (lambda)", "", StringComparison.Ordinal);
        return isCalled && !isSink ? (call, null) : (null, stack.Site);
    }

    private Blocker Describe(List<PlacedTime> times, double totalSeconds)
    {
        // The stack that is shown is one through the application method with the most blocked time.
        var mainCaller = ByBlockedTime(times, time => time.Stack.NearestApplicationFrame?.Id).FirstOrDefault();
        var ofMainCaller = times.FindAll(time => time.Stack.NearestApplicationFrame?.Id == mainCaller);
        var stack = ByBlockedTime(ofMainCaller, time => time.Stack).First();
        var method = stack.NearestApplicationFrame;
        var context = BlockerContexts.Of(stack);
        var callers = times.Select(time => time.Stack).Distinct()
            .ToDictionary(each => each, each => OtherCaller(each, method));
        var costs = new RequestCosts(
            times.ConvertAll(time => time.Time), context == BlockerContext.BackgroundService ? [] : Traffic, Backlog);
        return new Blocker
        {
            Method = method is { IsNameless: true } ? null : method?.Name,
            IsNamelessHandler = method is { IsNameless: true },
            Source = method?.Source,
            SourcePath = method?.Line,
            Library = stack.Library,
            LibraryCall = stack.LibraryCall?.Name,
            AsyncForm = stack.AsyncForm,
            Context = context,
            BlockedIn = stack.Wait.Name,
            WaitKind = stack.Wait.Kind,
            Share = totalSeconds > 0 ? Math.Round(times.Sum(time => time.Seconds) / totalSeconds, 4) : 0,
            Routes = costs.Routes,
            BlockedMsPerRequest = costs.MsPerRequest,
            IsEstimated = costs.IsEstimated,
            Callers = [.. ByBlockedTime(times, time => callers[time.Stack]).Take(MaxCallers)],
            Stack = Lines(stack),
            Holder = DescribeHolder(times),
            Allowed = times.Count(time => allowList.Covers(time.Thread)) == times.Count,
        };
    }

    private static string? OtherCaller(CallStack stack, Frame? method)
    {
        var caller = stack.ApplicationFrames
            .FirstOrDefault(frame => frame.Name != method?.Name && !frame.IsNameless);
        return caller?.ToString();
    }

    private Holder? DescribeHolder(List<PlacedTime> times)
    {
        if (ByBlockedTime(times, time => time.Thread.Holder?.Thread.Stack).FirstOrDefault() is not { } stack)
        {
            return null;
        }

        var holder = times
            .Select(time => time.Thread.Holder)
            .OfType<LockHolder>()
            .Where(each => each.Thread.Stack == stack)
            .OrderBy(each => each.IsProbable)
            .First();
        var method = stack.NamingFrame;
        var blockedIn = stack.Wait.Proof == WaitProof.None ? null : stack.Wait.Name;
        return new Holder(method?.ToString(), blockedIn, IsPoolThread(holder.Thread), Lines(stack))
        {
            IsRecorded = !holder.IsProbable,
        };
    }

    private static List<string> Lines(CallStack stack) => [.. stack.Frames.Select(frame => frame.ToString())];

    /// <summary>The keys that are not null, in descending order of blocked time.</summary>
    private static IEnumerable<T> ByBlockedTime<T>(List<PlacedTime> times, Func<PlacedTime, T?> key)
        where T : class =>
        times
            .GroupBy(key)
            .OrderByDescending(same => same.Sum(time => time.Seconds))
            .Select(same => same.Key)
            .OfType<T>();

    /// <param name="Stack">The thread's stack, with the frames that optimization removed.</param>
    private sealed record PlacedTime(BlockedTime Time, CallStack Stack)
    {
        public BlockedThread Thread => Time.Thread;

        public double Seconds => Time.Seconds;
    }
}
