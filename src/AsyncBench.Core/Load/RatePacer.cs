using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Load;

/// <summary>
/// Requests that fall due on a schedule of their own. Each free worker takes the next one and waits for its time, and a
/// worker is added whenever none is left waiting. A backlog takes no memory: it is the part of the schedule not yet
/// taken.
/// </summary>
/// <param name="seed">Phases with the same seed get the same random arrivals, so that they compare fairly.</param>
internal sealed class RatePacer(Phase phase, TimeSpan start, TimeSpan end, int seed) : IPacer
{
    private readonly Lock _gate = new();
    private readonly Random _random = new(seed);
    private double _position;
    private long _taken;
    private int _waiting;

    public int FirstWorkers => 1;

    public bool KeepsSchedule => true;

    public bool IsSpent
    {
        get
        {
            lock (_gate)
            {
                return _taken == phase.Requests && _waiting == 0;
            }
        }
    }

    // The position counts mean gaps rather than seconds, so that even arrivals gather no rounding error.
    private TimeSpan? Upcoming =>
        start + TimeSpan.FromSeconds(_position / phase.Rate.GetValueOrDefault()) is var due
        && due < end
        && _taken != phase.Requests
            ? due
            : null;

    public TimeSpan? Next(int worker, long done, TimeSpan ready)
    {
        lock (_gate)
        {
            if (Upcoming is not { } due)
            {
                return null;
            }

            _position += phase.Arrivals == Arrivals.Poisson ? -Math.Log(1 - _random.NextDouble()) : 1;
            _taken++;
            _waiting++;
            return due;
        }
    }

    public bool TryBegin(out bool needsWorker)
    {
        lock (_gate)
        {
            needsWorker = --_waiting == 0 && Upcoming is not null;
            return true;
        }
    }
}
