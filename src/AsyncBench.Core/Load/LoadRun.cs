using System.Collections.Concurrent;
using System.Net;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Load.Http;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Load;

/// <summary>
/// The workers of one phase. One thread starts them, takes their outcomes from the log, and stops them.
/// </summary>
internal sealed class LoadRun : IDisposable
{
    private readonly ConcurrentQueue<(Connection Connection, Task Loop)> _workers = new();
    private readonly CountdownEvent _running = new(1);
    private readonly PreciseTimer _timer = new();
    private readonly Phase _phase;
    private readonly Request _request;
    private readonly IPEndPoint _address;

    /// <param name="seed">Decides a rate's random arrivals.</param>
    public LoadRun(Phase phase, Request request, IPEndPoint address, int seed)
    {
        _phase = phase;
        _request = request;
        _address = address;
        StartsAt = Clock.Now;
        EndsAt = phase.Duration is { } duration ? StartsAt + duration : TimeSpan.MaxValue;
        Log = new OutcomeLog(phase.Timeout, EndsAt);
        Pacer = phase.Rate is null
            ? new WorkerPacer(phase, StartsAt, EndsAt)
            : new RatePacer(phase, StartsAt, EndsAt, seed, () => StartWorker(index: 0));
    }

    public TimeSpan StartsAt { get; }

    /// <summary>The end of the duration, from which no request is due.</summary>
    public TimeSpan EndsAt { get; }

    public IPacer Pacer { get; }

    public OutcomeLog Log { get; }

    public int Workers => _workers.Count;

    public int InFlight => _workers.Count(worker => worker.Connection.HasRequest);

    /// <summary>Whether the server holds a request on an open connection, which a dead one cannot.</summary>
    public bool AwaitsReplies => _workers.Any(worker => worker.Connection.AwaitsReply);

    /// <summary>Set once every worker is done.</summary>
    public WaitHandle Finished => _running.WaitHandle;

    public void Start()
    {
        for (var index = 0; index < _phase.FirstWorkers; index++)
        {
            StartWorker(index);
        }

        _running.Signal();
    }

    /// <summary>
    /// Ends the requests that have timed out, and the waits of workers that have nothing left to send.
    /// </summary>
    public void Sweep(TimeSpan now)
    {
        if (now - _phase.Timeout > StartsAt)
        {
            AbortStartedBefore(now - _phase.Timeout);
        }

        if (Pacer.IsCountUsedUp)
        {
            // A disposed timer ends every wait at once.
            _timer.Dispose();
        }
    }

    /// <summary>Ends every request that is still owed as unfinished, and waits until all are recorded.</summary>
    public void Stop(TimeSpan now)
    {
        Pacer.Stop(now);
        Log.Stop(now);
        _timer.Dispose();
        do
        {
            AbortStartedBefore(TimeSpan.MaxValue);
        } while (!_running.Wait(TimeSpan.FromMilliseconds(50)));

        // Throws if a worker died of a bug, rather than let its requests vanish.
        Task.WaitAll(_workers.Select(worker => worker.Loop));
    }

    /// <summary>The connections stay open until now, so that no close disturbs the requests still in flight.</summary>
    public void Dispose()
    {
        _timer.Dispose();
        _running.Dispose();
        foreach (var (connection, _) in _workers)
        {
            connection.Dispose();
        }
    }

    private void StartWorker(int index)
    {
        var connection = new Connection(_request, _address);
        var sender = new HttpSender(_request, connection, new ReplyReader(_request, _phase.MaxWorkers));
        var worker = new Worker(index, Pacer, new Alarm(_timer), sender, Log);
        _running.AddCount();
        var loop = worker.RunAsync();
        _workers.Enqueue((connection, loop));
        loop.GetAwaiter().OnCompleted(() => _running.Signal());
    }

    private void AbortStartedBefore(TimeSpan limit)
    {
        foreach (var (connection, _) in _workers)
        {
            connection.AbortIfStartedBefore(limit);
        }
    }
}
