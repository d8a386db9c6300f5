using System.Collections.Concurrent;
using System.Net;
using AsyncBench.Common.Hosting;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Load.Http;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Load;

/// <summary>
/// The workers of one phase and their outcomes. It starts on creation; one thread then sweeps, cuts and stops it.
/// </summary>
internal sealed class LoadRun : IDisposable
{
    /// <summary>The memory for all workers' read buffers together, when replies are large.</summary>
    private const int BufferBudget = 32 * 1024 * 1024;

    private readonly ConcurrentQueue<(Worker Worker, Task Task)> _workers = new();
    private readonly CountdownEvent _running = new(1);
    private readonly Lock _gate = new();
    private readonly int _maxWorkers;
    private readonly bool _hasLoops;
    private Tally _current = new();
    private Tally _spare = new();
    private int _workersWanted;
    private long _stoppedAtTicks;

    public LoadRun(Phase phase, Request request, IPEndPoint address, int seed)
    {
        (Request, Address, Timeout, _hasLoops) = (request, address, phase.Timeout, phase.Loops is not null);
        _maxWorkers = Math.Min(phase.MaxWorkers, Math.Max(1, (OpenFiles.Limit ?? int.MaxValue) - OpenFiles.Reserve));
        LargestBuffer = Math.Clamp(BufferBudget / _maxWorkers, 4 * 1024, 256 * 1024);
        Start = Clock.Now;
        End = Start + phase.Duration ?? TimeSpan.MaxValue;
        Pacer = phase.Rate is null ? new WorkerPacer(phase, Start, End) : new RatePacer(phase, Start, End, seed);
        for (var worker = 0; worker < Pacer.FirstWorkers; worker++)
        {
            AddWorker();
        }

        _running.Signal();
    }

    public Request Request { get; }

    public IPEndPoint Address { get; }

    public TimeSpan Timeout { get; }

    public int LargestBuffer { get; }

    public PreciseTimer Timer { get; } = new();

    public IPacer Pacer { get; }

    public TimeSpan Start { get; }

    /// <summary>The moment from which no request is due.</summary>
    public TimeSpan End { get; }

    public TimeSpan? StoppedAt =>
        Volatile.Read(ref _stoppedAtTicks) is > 0 and var ticks ? TimeSpan.FromTicks(ticks) : null;

    public int Workers => _workers.Count;

    /// <summary>Whether a request had to wait because every allowed connection was in use.</summary>
    public bool ReachedCap => Volatile.Read(ref _workersWanted) > _maxWorkers;

    public int InFlight => _workers.Count(worker => worker.Worker.IsBusy);

    /// <summary>
    /// Whether the load is past its peak: the time or the count is used up, or some worker has run its loops.
    /// </summary>
    public bool IsWindingDown(TimeSpan now) =>
        now >= End || Pacer.IsSpent || (_hasLoops && _running.CurrentCount < _workers.Count);

    /// <summary>Set once every worker is done.</summary>
    public WaitHandle Finished => _running.WaitHandle;

    public void AddWorker()
    {
        if (!ReachedCap && Interlocked.Increment(ref _workersWanted) is var number && number <= _maxWorkers)
        {
            _running.AddCount();
            var worker = new Worker(this, number - 1);
            _workers.Enqueue((worker, RunAsync(worker)));
        }
    }

    public void Record(in Outcome outcome)
    {
        lock (_gate)
        {
            _current.Add(outcome, End);
        }
    }

    /// <summary>The outcomes since the last cut. They are valid until the next one.</summary>
    public Tally Cut()
    {
        _spare.Clear();
        lock (_gate)
        {
            (_current, _spare) = (_spare, _current);
        }

        return _spare;
    }

    /// <summary>Ends overdue requests. One sweep now and then costs less than a timer for each request.</summary>
    public void Sweep(TimeSpan now)
    {
        AbortOlderThan(now - Timeout, Failures.TimedOut);
        if (Pacer.IsSpent)
        {
            // Wakes the workers that are thinking, to find that they are done.
            Timer.Dispose();
        }
    }

    /// <summary>Ends every request that is still owed as unfinished, and waits until all are recorded.</summary>
    public void Stop()
    {
        Interlocked.Exchange(ref _stoppedAtTicks, Clock.Now.Ticks);
        Timer.Dispose();
        do
        {
            AbortOlderThan(TimeSpan.MaxValue, Failures.Unfinished);
        } while (!_running.Wait(TimeSpan.FromMilliseconds(50)));

        // Throws if a worker died of a bug, rather than let its requests vanish.
        Task.WaitAll(_workers.Select(worker => worker.Task));
    }

    /// <summary>
    /// Closes the connections. They stay open until then, so that no close disturbs the requests still in flight.
    /// </summary>
    public void Dispose()
    {
        Timer.Dispose();
        foreach (var (worker, _) in _workers)
        {
            worker.Dispose();
        }

        _running.Dispose();
    }

    private async Task RunAsync(Worker worker)
    {
        try
        {
            await worker.RunAsync();
        }
        finally
        {
            _running.Signal();
        }
    }

    private void AbortOlderThan(TimeSpan limit, string cause)
    {
        // No request is older than the phase.
        if (limit > Start)
        {
            foreach (var (worker, _) in _workers)
            {
                worker.AbortIfOlderThan(limit, cause);
            }
        }
    }
}
