using System.Diagnostics;
using System.Text;
using AsyncBench.Common;
using AsyncBench.Common.Probing;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Analysis;
using AsyncBench.Core.Load;
using AsyncBench.Core.Load.Http;
using AsyncBench.Core.Probes;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Running;

/// <summary>
/// Keeps the time of one phase on the calling thread: it takes the samples, ends overdue requests, and notices a target
/// that has failed. That thread is not one of the pool's, so nothing that the load does can delay it.
/// </summary>
internal sealed class PhaseMonitor(Phase phase, int repeat, Target target, RunLog log)
{
    /// <summary>A day's, which take about 50 MB in results.json.</summary>
    private const int MaxWatchedSamples = 86_400;

    private static readonly TimeSpan Forever = TimeSpan.FromDays(365 * 100);

    /// <summary>Most drains are over by then, and the target need not be asked whether to skip the rest.</summary>
    private static readonly TimeSpan MinDrain = TimeSpan.FromMilliseconds(100);

    /// <summary>Guards the record, which another thread reads to save the results so far.</summary>
    private readonly Lock _gate = new();
    private readonly Timekeeper _timekeeper = new(target, log.Time);
    private PhaseRecord? _record;

    public Phase Phase => phase;

    public int Repeat => repeat;

    public Target Target => target;

    private TimeSpan Now => log.Time.Moment();

    /// <summary>The result so far, for any thread; null before the phase has begun.</summary>
    public PhaseResult? Snapshot()
    {
        lock (_gate)
        {
            return _record is null ? null : PhaseAnalysis.Summarize(_record);
        }
    }

    /// <summary>Reads the server's state before any load, and announces the phase.</summary>
    public void Begin()
    {
        var first = target.Probe?.Read();
        var delayMs = ServerAnalysis.DelayMs(target.Endpoint, first);
        var dbPoolSize = ServerAnalysis.Database(target.Endpoint, first)?.PoolSize;
        var record = new PhaseRecord(phase, repeat, target.Endpoint, first)
        {
            Ideal = Ideal.Of(phase, delayMs, dbPoolSize),
            StartedAt = log.Time.GetLocalNow(),
            ClientHasDebugger = Debugger.IsAttached,
            FirstQuota = CpuQuota.Read(Environment.ProcessId),
        };
        log.Post(new RunEvent.PhaseStarted(phase, repeat, record.Ideal, ServerAnalysis.Facts(record)));
        lock (_gate)
        {
            _record = record;
        }
    }

    /// <summary>Samples a load that has started until it is over, and stops it.</summary>
    /// <exception cref="UserException">The target failed. <see cref="Snapshot"/> has what was measured.</exception>
    public void Follow(LoadRun load, Uri url, CancellationToken cancellation)
    {
        var reachability = new Reachability(url);
        bool showsLife;
        var sampler = new Sampler(phase, target.Probe, log, hasLoad: true, load.StartsAt, load.EndsAt, KeepSample);
        try
        {
            SampleUntilOver(load, sampler, reachability, cancellation);
        }
        finally
        {
            var stoppedAt = Now;
            showsLife = load.AwaitsReplies;
            load.Stop(stoppedAt);
            ShowFailingReplies(load);
            if (!cancellation.IsCancellationRequested)
            {
                // The server's totals must include the last requests, which its latest reading may not.
                var reading = target.Probe?.Read();
                KeepReading(reading);
                showsLife |= reading is not null;
            }

            sampler.Finish(stoppedAt, load.Log.Take(), load.Pacer.IsWindingDown);
            Update(record => record.LastQuota = CpuQuota.Read(Environment.ProcessId));
            log.Post(new RunEvent.PhaseEnded(phase));
        }

        target.ThrowIfFailed();
        reachability.ThrowIfGone(showsLife, cancellation);
        Update(record => record.Complete = true);

        void KeepSample(Sample sample, Tally outcomes)
        {
            reachability.Add(sample, outcomes, load.AwaitsReplies);
            Keep(sample, outcomes, load);
        }
    }

    /// <summary>Samples a server that gets no load from this client, for the phase's duration.</summary>
    public void Watch(CancellationToken cancellation)
    {
        try
        {
            SampleFor(phase.Duration ?? Forever, KeepWatched, cancellation);
        }
        catch (OperationCanceledException) when (phase.Duration is null)
        {
            // Ctrl+C is how a watch without a duration ends, and no interruption of it.
        }
        finally
        {
            log.Post(new RunEvent.PhaseEnded(phase));
        }

        Update(record => record.Complete = true);

        void KeepWatched(Sample sample)
        {
            KeepReading(target.Probe?.Latest);
            Update(record => LongSamples.Add(record.Samples, sample, MaxWatchedSamples));
        }
    }

    /// <summary>The idle time before the first phase, which is shown but not kept.</summary>
    public void LeadIn(TimeSpan length, CancellationToken cancellation) => Idle(length, _ => { }, cancellation);

    public void Pause(CancellationToken cancellation) =>
        Idle(phase.Pause, sample => Update(record => record.PauseSamples.Add(sample)), cancellation);

    private void SampleUntilOver(
        LoadRun load,
        Sampler sampler,
        Reachability reachability,
        CancellationToken cancellation)
    {
        var drainEnds = phase.Duration is null ? TimeSpan.MaxValue : load.EndsAt + phase.Drain;
        var askAboutDrainAt = phase.Duration is null ? TimeSpan.MaxValue : load.EndsAt + MinDrain;
        var workersAreDone = false;
        while (!IsOver())
        {
            var signal = workersAreDone ? cancellation.WaitHandle : load.Finished;
            if (_timekeeper.WaitToward(Duration.Min(sampler.Due, drainEnds), signal, cancellation))
            {
                workersAreDone = true;
            }

            var now = Now;
            load.Sweep(now);
            ShowFailingReplies(load);
            if (now >= sampler.Due)
            {
                sampler.Add(now, load.Log.Take(), load.InFlight, load.Pacer.IsWindingDown);
                reachability.ThrowIfConnectsKeepFailing();
            }

            if (now >= askAboutDrainAt && !IsOver())
            {
                askAboutDrainAt = TimeSpan.MaxValue;
                drainEnds = target.SkipsDrain() ? now : drainEnds;
            }
        }

        bool IsOver()
        {
            if (sampler.HasReachedEnd)
            {
                return workersAreDone || Now >= drainEnds;
            }

            // A timed phase lasts its time, even if all its workers are thinking past its end.
            return workersAreDone && phase.IsCounted;
        }
    }

    private void ShowFailingReplies(LoadRun load)
    {
        while (load.Log.FirstFailingReplies.TryDequeue(out var reply))
        {
            var text = target.Load?.Request.MaskOwnValues(Encoding.UTF8.GetString(reply.BodyStart)) ?? "";
            var isCut = reply.BodyStart.Length == ReplyParser.MaxBodyStartBytes;
            log.Post(new RunEvent.FailingReply(phase, reply.Status, text, isCut));
        }
    }

    private void Idle(TimeSpan length, Action<Sample> keep, CancellationToken cancellation)
    {
        if (length > TimeSpan.Zero)
        {
            log.Post(new RunEvent.IdleStarted(phase, length));
            SampleFor(length, keep, cancellation);
        }
    }

    private void SampleFor(TimeSpan length, Action<Sample> keep, CancellationToken cancellation)
    {
        var start = Now;
        var end = start + length;
        var noOutcomes = new Tally();
        var sampler = new Sampler(phase, target.Probe, log, hasLoad: false, start, end, (sample, _) => keep(sample));
        while (!sampler.HasReachedEnd)
        {
            _timekeeper.WaitToward(sampler.Due, cancellation.WaitHandle, cancellation);
            var now = Now;
            if (now >= sampler.Due)
            {
                sampler.Add(now, noOutcomes, inFlight: 0, isWindingDown: false);
            }
        }

        sampler.Finish(Now, noOutcomes, isWindingDown: false);
    }

    private void Keep(Sample sample, Tally outcomes, LoadRun load)
    {
        KeepReading(target.Probe?.Latest);
        Update(record =>
        {
            record.Start = load.StartsAt;
            record.Samples.Add(sample);
            record.Total.Add(outcomes);
            record.Workers = load.Workers;
            record.WaitedForConnection = load.Pacer.WaitedForConnection;
            record.Silences = load.Log.Silences();
            record.LongestPause = _timekeeper.LongestPause;
        });
    }

    private void KeepReading(ProbeReading? reading) => Update(record => record.Last = reading ?? record.Last);

    private void Update(Action<PhaseRecord> change)
    {
        lock (_gate)
        {
            change(_record ?? throw new InvalidOperationException("The phase has not begun."));
        }
    }
}
