using System.Collections.Concurrent;
using System.Diagnostics.Tracing;
using System.Globalization;
using AsyncBench.Common.Probing;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Probes;
using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Analysis;
using AsyncBench.Diagnostics.Attaching;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Tracing;

namespace AsyncBench.Diagnostics.Tracing;

/// <summary>
/// Reads any .NET process's event counters. The runtime polls them on a thread of their own, so they survive
/// starvation.
/// </summary>
internal sealed class CounterProbe : IProbe, IDisposable
{
    /// <summary>Half a second, in the one spelling that the runtime parses alike in every locale.</summary>
    private const string Interval = "5E-1";

    private const long ProcessorCountKeyword = 0x2;

    private static readonly TimeSpan MaxAge = TimeSpan.FromSeconds(2);

    private readonly Attachment _process;
    private readonly int? _minThreads;
    private readonly EventPipeSession _trace;
    private readonly Task _reading;
    private readonly ConcurrentQueue<PoolReading> _history = new();
    private readonly Dictionary<string, double> _round = [];
    private (MachineCpu? Machine, CpuQuota? Quota) _before;
    private volatile ProbeReading? _latest;
    private long _lastHeardTicks = Clock.Now.Ticks;

    /// <param name="symbols">
    /// Gets the methods' names when the trace ends, which it also does when the process exits in good order.
    /// </param>
    public CounterProbe(Attachment process, int? minThreads, Symbols symbols, CancellationToken cancellation)
    {
        (_process, _minThreads) = (process, minThreads);
        var arguments = new Dictionary<string, string> { ["EventCounterIntervalSec"] = Interval };
        var counters = new EventPipeProvider(
            "System.Runtime",
            EventLevel.Informational,
            ProcessorCountKeyword,
            arguments
        );
        _trace = Pipe.Start(process.Client, [counters, Symbols.Inlining], rundown: true, cancellation);
        _reading = Task.Factory.StartNew(() => symbols.Read(_trace, Take), TaskCreationOptions.LongRunning);
    }

    public int? Cores { get; private set; }

    public IReadOnlyCollection<PoolReading> History => _history;

    /// <summary>Whether the trace has ended, as it does when the process exits.</summary>
    public bool HasEnded => _reading.IsCompleted;

    /// <summary>The time since the last reading.</summary>
    public TimeSpan Silence => Clock.Now - TimeSpan.FromTicks(Volatile.Read(ref _lastHeardTicks));

    /// <summary>
    /// Whether the process has no CPU to spare, so that any that watching takes is taken from its work.
    /// </summary>
    public bool CpuIsFull { get; private set; }

    public ProbeReading? Latest => Silence < MaxAge ? _latest : null;

    public ProbeReading? Read() => Latest;

    public void Stop()
    {
        try
        {
            Pipe.Call(
                token => HasEnded ? _reading : Task.WhenAll(_trace.StopAsync(token), _reading),
                CancellationToken.None,
                Latest is null ? MaxAge : 2 * Pipe.Deadline
            );
        }
        catch (PipeException)
        {
            // The names from earlier in the run have to do.
        }
    }

    public void Dispose() => _trace.Dispose();

    private void Take(TraceEvent data)
    {
        if (data.EventName == "ProcessorCount")
        {
            Cores = (int)data.PayloadValue(0);
        }
        else if (
            data.EventName == "EventCounters"
            && data.PayloadValue(0) is IDictionary<string, object> outer
            && outer["Payload"] is IDictionary<string, object> counter
        )
        {
            // Counters come one by one in a fixed order. CPU use is the first, and the JIT's time the last.
            var name = $"{counter["Name"]}";
            _round[name] = Convert.ToDouble(
                counter.TryGetValue("Mean", out var mean) ? mean : counter["Increment"],
                CultureInfo.InvariantCulture
            );
            if (name == "time-in-jit")
            {
                EndRound(Convert.ToDouble(counter["IntervalSec"], CultureInfo.InvariantCulture));
            }
        }
    }

    private void EndRound(double seconds)
    {
        if (Value("threadpool-thread-count") is not { } threads || Value("threadpool-queue-length") is not { } queue)
        {
            return;
        }

        // The first round's CPU use covers an unknown time before the attach.
        var (previous, now) = (_latest, (Machine: MachineCpu.Read(), Quota: _process.ReadQuota()));
        var cpuCores = previous is null ? null : Value("cpu-usage") / 100 * Cores;
        _latest = new ProbeReading
        {
            Seconds = (previous?.Seconds ?? 0) + seconds,
            Threads = (int)threads,
            QueueLength = (long)queue,
            Cores = Cores,
            MinThreads = _minThreads,
            CpuSeconds = previous is null ? 0 : previous.CpuSeconds + (cpuCores * seconds),
            MemoryBytes = (long?)(Value("working-set") * 1e6),
            LockContentions = (previous?.LockContentions ?? 0) + (long?)Value("monitor-lock-contention-count"),
            GcPauseMs = (previous?.GcPauseMs ?? 0) + Value("total-pause-time-by-gc"),
        };
        var reading = new PoolReading(Clock.Now, (int)threads, (long)queue)
        {
            Completed = previous is null ? 0 : (long)(Value("threadpool-completed-items-count") ?? 0),
            CpuCores = cpuCores,
            MachineCpu = MachineCpu.BusyShare(_before.Machine, now.Machine),
            Throttled = CpuQuota.ThrottledShare(_before.Quota, now.Quota),
        };
        _history.Enqueue(reading);
        (_before, CpuIsFull) = (now, reading.CpuIsFull || cpuCores >= Ramp.FullCpu * Cores);
        Volatile.Write(ref _lastHeardTicks, Clock.Now.Ticks);
    }

    private double? Value(string counter) =>
        _round.TryGetValue(counter, out var value) && double.IsFinite(value) ? value : null;
}
