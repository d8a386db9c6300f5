using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Load;

/// <summary>A fixed set of workers, each of which waits for its reply, thinks, and asks again.</summary>
internal sealed class WorkerPacer(Phase phase, TimeSpan start, TimeSpan end) : IPacer
{
    private readonly bool _isLimited = phase.Requests is not null;
    private long _left = phase.Requests ?? long.MaxValue;

    public int FirstWorkers => phase.MaxWorkers;

    public bool KeepsSchedule => false;

    public bool IsSpent => Volatile.Read(ref _left) <= 0;

    public TimeSpan? Next(int worker, long done, TimeSpan ready)
    {
        var due =
            done == 0
                ? start + TimeSpan.FromSeconds(worker / (phase.SpawnRate ?? double.PositiveInfinity))
                : ready + (phase.Think?.Draw() ?? TimeSpan.Zero);
        return due >= end || done >= phase.Loops || IsSpent ? null : due;
    }

    public bool TryBegin(out bool needsWorker)
    {
        needsWorker = false;
        return !_isLimited || Interlocked.Decrement(ref _left) >= 0;
    }
}
