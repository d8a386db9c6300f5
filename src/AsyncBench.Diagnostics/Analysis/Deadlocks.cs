using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>Finds threads that wait for each other in a circle, in the pool or outside it.</summary>
internal static class Deadlocks
{
    /// <summary>A deadlock never ends, while an out-of-date owner can close a circle for a moment.</summary>
    private const int MinSnapshots = 3;
    private static readonly TimeSpan MinLength = TimeSpan.FromSeconds(1);

    /// <summary>The circles that are in each of the last snapshots, with the same threads.</summary>
    public static List<Deadlock> Find(IReadOnlyList<Snapshot> snapshots)
    {
        if (snapshots.Count < MinSnapshots)
        {
            return [];
        }

        var since = snapshots[^1].At - MinLength;
        var lastSnapshots = Math.Max(MinSnapshots, 1 + snapshots.Count(snapshot => snapshot.At > since));
        var circles = snapshots.TakeLast(lastSnapshots).Select(CirclesIn).ToList();
        var lasting = circles[^1].Where(circle => circles.TrueForAll(earlier => earlier.ContainsKey(circle.Key)));
        return Describe(lasting.Select(circle => circle.Value));
    }

    /// <summary>In a process that was stopped as a whole, no owner is out of date, so one moment is enough.</summary>
    public static List<Deadlock> FindInLast(IReadOnlyList<Snapshot> snapshots) =>
        Describe(snapshots.TakeLast(1).SelectMany(snapshot => CirclesIn(snapshot).Values));

    private static List<Deadlock> Describe(IEnumerable<List<LockHolder>> circles) =>
        [.. circles.Select(Describe).DistinctBy(deadlock => string.Join(' ', deadlock.Methods))];

    /// <summary>Each circle, by the lowest thread id in it.</summary>
    private static Dictionary<int, List<LockHolder>> CirclesIn(Snapshot snapshot)
    {
        var holders = new LockHolders(snapshot);
        Dictionary<int, List<LockHolder>> circles = [];
        foreach (var thread in holders.Threads)
        {
            var chain = holders.ChainOf(thread);
            if (chain is [.., var last] && last.Thread == thread)
            {
                circles.TryAdd(chain.Min(holder => holder.Thread.ThreadId), chain);
            }
        }

        return circles;
    }

    private static Deadlock Describe(List<LockHolder> circle)
    {
        var frames = circle
            .Select(holder => holder.Thread.Stack)
            .Select(stack => stack.NamingFrame ?? stack.Frames[0])
            .OrderBy(frame => frame.Name, StringComparer.Ordinal)
            .ToList();
        return new Deadlock(
            Methods: frames.ConvertAll(frame => frame.Name),
            Sources: [.. frames.Select(frame => frame.Source).OfType<string>()],
            IsSuspected: circle.Exists(holder => holder.IsProbable));
    }
}
