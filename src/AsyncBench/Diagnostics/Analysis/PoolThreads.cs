namespace AsyncBench.Diagnostics.Analysis;

/// <summary>
/// Tells the pool's threads from the others. The root of a stack says which it is, but a very deep stack has lost its
/// root.
/// </summary>
internal sealed class PoolThreads
{
    private readonly Dictionary<int, bool> _byThread = [];
    private readonly HashSet<(string, string?)> _deepPlaces = [];

    /// <param name="poolSize">The pool's size at a moment, by its counters.</param>
    public PoolThreads(IReadOnlyList<Snapshot> snapshots, Func<TimeSpan, int?> poolSize)
    {
        foreach (
            var seen in snapshots
                .SelectMany(snapshot => snapshot.Sightings)
                .Where(seen => seen.Stack.IsPoolThread is not null)
        )
        {
            _byThread[seen.Thread] = seen.Stack.IsPoolThread == true;
        }

        // The pool's size leaves room for so many threads besides the known ones. The places whose threads fill that
        // room are the pool's.
        var room = snapshots
            .Select(snapshot =>
                poolSize(snapshot.At) - snapshot.Sightings.Where(seen => Known(seen) == true).Sum(seen => seen.Weight)
            )
            .ToList();
        var places = snapshots.SelectMany(
            (snapshot, index) =>
                snapshot.Sightings.Where(seen => Known(seen) is null).Select(seen => (Index: index, Seen: seen))
        );
        foreach (var place in places.GroupBy(entry => entry.Seen.Stack.Site).OrderByDescending(place => place.Count()))
        {
            var threads = place.ToLookup(entry => entry.Index, entry => entry.Seen.Weight);
            var left = room.Select((free, index) => free - threads[index].Sum()).ToList();
            if (Misfit(left) < Misfit(room))
            {
                _deepPlaces.Add(place.Key);
                room = left;
            }
        }
    }

    public bool Contain(Sighting seen) => Known(seen) ?? _deepPlaces.Contains(seen.Stack.Site);

    private static double Misfit(List<double?> room) => room.Sum(free => Math.Abs(free ?? 0));

    // A name can only rule a thread out: on Linux, a thread without one takes the name of the thread that started it.
    private bool? Known(Sighting seen) =>
        seen.Stack.IsPoolThread
        ?? (
            _byThread.TryGetValue(seen.Thread, out var known) ? known
            : seen.Facts.HasPoolName == false ? false
            : null
        );
}
