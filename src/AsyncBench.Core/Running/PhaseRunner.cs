using AsyncBench.Common.Hosting;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Load;
using AsyncBench.Core.Load.Http;
using AsyncBench.Core.Probes;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Running;

/// <summary>
/// Runs one phase on the calling thread, which keeps the time: it cuts the samples and ends overdue requests.
/// That thread is not one of the pool's, so nothing that the load does can delay it.
/// </summary>
internal sealed class PhaseRunner(Phase phase, int repeat, Target target, TimeSpan interval, Action<RunEvent> post)
{
    private static readonly TimeSpan SweepInterval = TimeSpan.FromMilliseconds(50);

    /// <summary>How long nothing but failures to connect may come before the run gives up.</summary>
    private static readonly TimeSpan GiveUpAfter = TimeSpan.FromSeconds(1.5);

    private readonly Lock _gate = new();
    private PhaseRecord? _record;
    private TimeSpan? _failingSince;

    /// <summary>The result so far, for any thread; null before the load has begun.</summary>
    public PhaseResult? Snapshot()
    {
        lock (_gate)
        {
            return _record is null ? null : PhaseAnalysis.Summarize(_record);
        }
    }

    /// <exception cref="UserException">
    /// The target failed. <see cref="Snapshot"/> has what was measured until then.
    /// </exception>
    public void Run(CancellationToken cancellation)
    {
        var first = target.Probe?.Read();
        var record = new PhaseRecord(phase, repeat, target.Endpoint, first, CpuQuota.Read(Environment.ProcessId))
        {
            HasLoad = target.Load is not null,
        };
        post(new RunEvent.PhaseStarted(phase, repeat, PhaseAnalysis.Ideal(record), PhaseAnalysis.Facts(record)));
        lock (_gate)
        {
            _record = record;
        }

        try
        {
            if (target.Load is var (request, address))
            {
                using var load = new LoadRun(phase, request, address, seed: repeat);
                Drive(load, record, cancellation);
            }
            else
            {
                Watch(
                    phase.Duration ?? Duration.Longest,
                    sample => Update(() => record.AddWatched(sample, target.Probe?.Latest)),
                    cancellation
                );
            }

            Update(() => record.Complete = true);
        }
        finally
        {
            post(new RunEvent.PhaseEnded(phase));
        }

        Idle(phase.Pause, record.PauseSamples.Add, cancellation);
    }

    public void Idle(TimeSpan length, Action<Sample> keep, CancellationToken cancellation)
    {
        if (length > TimeSpan.Zero)
        {
            post(new RunEvent.IdleStarted(phase, length));
            Watch(length, sample => Update(() => keep(sample)), cancellation);
        }
    }

    private void Drive(LoadRun load, PhaseRecord record, CancellationToken cancellation)
    {
        var sampler = new Sampler(phase, target, load.Start, interval, post);
        var (isFinished, lastCut) = (false, load.Start);
        var drainEnd = load.Start + phase.Duration + phase.Drain ?? TimeSpan.MaxValue;
        record.Start = load.Start;
        try
        {
            // A timed phase lasts its time, even if the last workers are thinking past its end.
            while (
                !(isFinished && (phase.IsCounted || lastCut >= load.End))
                && (Clock.Now < drainEnd || lastCut < load.End)
            )
            {
                var due = lastCut < load.End && load.End < sampler.Due ? load.End : sampler.Due;
                isFinished |= WaitToward(
                    due < drainEnd ? due : drainEnd,
                    isFinished ? null : load.Finished,
                    cancellation
                );
                var now = Clock.Now;
                load.Sweep(now);
                if (now >= due)
                {
                    record.LongestTickDelay = now - due > record.LongestTickDelay ? now - due : record.LongestTickDelay;
                    GiveUpIfUnreachable(Cut(now), now, load.Request.Url);
                }
            }
        }
        finally
        {
            load.Stop();
            var last = cancellation.IsCancellationRequested ? null : target.Probe?.Read();
            Cut(load.StoppedAt.GetValueOrDefault());
            sampler.Finish();
            Update(() => (record.Last, record.LastQuota) = (last ?? record.Last, CpuQuota.Read(Environment.ProcessId)));
        }

        // A server that died in the last moments has not yet been missed.
        ThrowIfTargetFailed();
        if (
            record.Total.FailuresByCause.ContainsKey(Failures.Refused)
            && Addresses.FindListening(load.Request.Url, cancellation) is null
        )
        {
            throw Unreachable(Failures.Refused, load.Request.Url);
        }

        Tally Cut(TimeSpan now)
        {
            var tally = load.Cut();
            var sample = sampler.Take(
                now,
                tally,
                load.InFlight,
                draining: lastCut >= load.End || (phase.IsCounted && load.IsWindingDown(now))
            );
            lastCut = now;
            Update(() => record.Add(sample, tally, load, target.Probe?.Latest));
            return tally;
        }
    }

    private void Watch(TimeSpan length, Action<Sample> keep, CancellationToken cancellation)
    {
        var (start, nothing) = (Clock.Now, new Tally());
        var sampler = new Sampler(phase, target, start, interval, post);
        for (var lastCut = start; lastCut < start + length;)
        {
            var due = sampler.Due < start + length ? sampler.Due : start + length;
            WaitToward(due, null, cancellation);
            if (Clock.Now is var now && now >= due)
            {
                keep(sampler.Take(lastCut = now, nothing, inFlight: 0, draining: false));
            }
        }

        sampler.Finish();
    }

    /// <summary>
    /// Waits until the moment, or for one sweep interval if that is sooner. True if <paramref name="signal"/> was set.
    /// </summary>
    private bool WaitToward(TimeSpan moment, WaitHandle? signal, CancellationToken cancellation)
    {
        var milliseconds = (int)
            Math.Ceiling(Math.Clamp((moment - Clock.Now).TotalMilliseconds, 0, SweepInterval.TotalMilliseconds));
        var woken = (signal ?? cancellation.WaitHandle).WaitOne(milliseconds);
        cancellation.ThrowIfCancellationRequested();
        ThrowIfTargetFailed();
        return woken;
    }

    private void ThrowIfTargetFailed()
    {
        if (target.Fault() is { } fault)
        {
            throw UserException.CouldNotMeasure(fault);
        }
    }

    private void GiveUpIfUnreachable(Tally tally, TimeSpan now, Uri url)
    {
        var cause = tally.FailuresByCause.Keys.FirstOrDefault(cause =>
            cause is Failures.Refused or Failures.Untrusted or Failures.Handshake
        );

        // A sample without either changes nothing: on Windows, a refusal takes 2 s.
        _failingSince = tally.Counts.Replied > 0 ? null : _failingSince ?? (cause is null ? null : now);
        if (cause is not null && now - _failingSince >= GiveUpAfter)
        {
            throw Unreachable(cause, url);
        }
    }

    private static UserException Unreachable(string cause, Uri url) =>
        UserException.CouldNotMeasure($"Gave up on {url.Authority}: {cause}. {Failures.Advice(cause)}");

    private void Update(Action change)
    {
        lock (_gate)
        {
            change();
        }
    }
}
