using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Parsers;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

namespace AsyncBench.Diagnostics.Sources.Events;

/// <summary>
/// Who waited for whose lock at each snapshot, from the runtime's contention events. A wait that began before the
/// attach has none.
/// </summary>
internal sealed class LockOwners(OwnerIds ids)
{
    public const ClrTraceEventParser.Keywords Keywords = ClrTraceEventParser.Keywords.Contention | OwnerIds.Keywords;

    private readonly Lock _gate = new();
    private readonly Dictionary<int, (ulong LockId, TimeSpan Since)> _lockByWaiter = [];
    private readonly Dictionary<ulong, int> _ownerByLock = [];
    private readonly Queue<TimeSpan> _marks = new();
    private readonly Dictionary<TimeSpan, List<LockWait>> _waitsAt = [];

    public void Listen(TraceEventSource events)
    {
        ids.Listen(events);
        events.Clr.ContentionStart += BeginWait;
        events.Clr.ContentionStop += EndWait;
    }

    /// <summary>Call at the start and at the end of each snapshot. Only the waits at these moments are kept.</summary>
    public void Mark(TimeSpan now)
    {
        lock (_gate)
        {
            _marks.Enqueue(now);
        }
    }

    /// <summary>
    /// The owner's thread id by that of the waiter, for each wait that lasted from one mark to the other with the same
    /// owner. After a shorter one, the owner's stack may show what it did next.
    /// </summary>
    public Dictionary<int, int> Throughout(TimeSpan from, TimeSpan to)
    {
        lock (_gate)
        {
            // A mark is not passed yet if no event has come since.
            var first = _waitsAt.GetValueOrDefault(from) ?? CurrentWaits();
            var last = _waitsAt.GetValueOrDefault(to) ?? CurrentWaits();
            return first.Intersect(last).ToDictionary(wait => wait.Waiter, wait => wait.Owner);
        }
    }

    /// <summary>Whether threads that have all waited since a moment wait for each other.</summary>
    public bool HasCircle(TimeSpan since)
    {
        lock (_gate)
        {
            var ownerByWaiter = CurrentWaits()
                .Where(wait => wait.Since <= since && wait.Waiter != wait.Owner)
                .ToDictionary(wait => wait.Waiter, wait => wait.Owner);

            // Only an owner can be in a circle, and a way that is longer than the list of owners has gone round one.
            var owners = ownerByWaiter.Values.ToHashSet();
            for (var steps = owners.Count; steps > 0 && owners.Count > 0; steps--)
            {
                owners = [.. owners.Where(ownerByWaiter.ContainsKey).Select(owner => ownerByWaiter[owner])];
            }

            return owners.Count > 0;
        }
    }

    public void ForgetBefore(TimeSpan time)
    {
        lock (_gate)
        {
            PassMarksBefore(time);
            var oldMarks = _waitsAt.Keys.Where(mark => mark < time).ToList();
            foreach (var mark in oldMarks)
            {
                _waitsAt.Remove(mark);
            }

            // While one thread waits for good, the owners of other locks are never cleared.
            var freeLocks = _ownerByLock.Keys.Except(_lockByWaiter.Values.Select(wait => wait.LockId)).ToList();
            foreach (var id in freeLocks)
            {
                _ownerByLock.Remove(id);
            }
        }
    }

    private void BeginWait(ContentionStartTraceData wait)
    {
        lock (_gate)
        {
            PassMarksBefore(wait.Moment());
            _lockByWaiter[wait.ThreadID] = (wait.LockID, wait.Moment());

            // The owner is 0 if the lock was released just then.
            _ownerByLock[wait.LockID] = ids.SystemIdOf((int)wait.LockOwnerThreadID);
        }
    }

    /// <summary>The thread that stops waiting has the lock, unless it gave up, which its stack will show.</summary>
    private void EndWait(ContentionStopTraceData wait)
    {
        lock (_gate)
        {
            PassMarksBefore(wait.Moment());
            if (_lockByWaiter.Remove(wait.ThreadID, out var ended))
            {
                _ownerByLock[ended.LockId] = wait.ThreadID;
            }

            if (_lockByWaiter.Count == 0)
            {
                _ownerByLock.Clear();
            }
        }
    }

    private void PassMarksBefore(TimeSpan time)
    {
        while (_marks.TryPeek(out var mark) && mark < time)
        {
            _waitsAt[_marks.Dequeue()] = CurrentWaits();
        }
    }

    private List<LockWait> CurrentWaits() =>
        _lockByWaiter
            .Select(wait => new LockWait(wait.Key, _ownerByLock[wait.Value.LockId], wait.Value.Since))
            .Where(wait => wait.Owner != 0)
            .ToList();

    private sealed record LockWait(int Waiter, int Owner, TimeSpan Since);
}
