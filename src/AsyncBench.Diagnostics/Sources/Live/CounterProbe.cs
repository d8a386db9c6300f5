using System.Collections.Concurrent;
using AsyncBench.Common.Probing;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Analysis;
using AsyncBench.Core.Probes;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Sources.Events;
using Microsoft.Diagnostics.Tracing;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>
/// Reads any .NET process's counters once a second. The runtime polls them on a thread that starvation does not reach.
/// </summary>
internal sealed class CounterProbe : IProbe, IDisposable
{
    /// <summary>A trimmed program may have no meters, and so not say that it has none.</summary>
    private static readonly TimeSpan MaxWaitForMeters = TimeSpan.FromSeconds(3);
    private static readonly TimeSpan MaxAge = TimeSpan.FromSeconds(3);

    private readonly Attachment _process;
    private readonly int? _minThreads;
    private readonly TimeProvider _time;
    private readonly TimeSpan _start;
    private readonly MeterReader _meters;
    private readonly EventCounterReader _eventCounters;
    private readonly EventCounterReader _extras = new(_ => { }, OperatingSystem.IsWindows());
    private readonly ConcurrentQueue<PoolReading> _readings = new();
    private readonly OpenTrace _trace;
    private OpenTrace? _eventCounterTrace;
    private CpuQuota? _lastQuota;
    private volatile ProbeReading? _latest;

    /// <param name="minThreads">The pool's minimum, where it is known. No counter gives it.</param>
    /// <exception cref="EventPipeException">The process did not answer.</exception>
    public CounterProbe(Attachment process, int? minThreads, TimeProvider time, CancellationToken cancellation)
    {
        _process = process;
        _minThreads = minThreads;
        _time = time;
        _start = time.Moment();
        _meters = new MeterReader(TakeFromMeters);
        _eventCounters = new EventCounterReader(Take, OperatingSystem.IsWindows());
        _trace = OpenTrace.Start(
            process,
            [MeterReader.Provider(), EventCounterReader.CoreCount, EventCounterReader.SqlClientCounters],
            Listen,
            cancellation);
    }

    public int? Cores => _extras.Cores;

    /// <summary>Their times are moments on the <c>Clock</c>.</summary>
    public IReadOnlyCollection<PoolReading> Readings => _readings;

    /// <summary>The moment of the last reading, or of the start.</summary>
    public TimeSpan LastHeardAt => _start + TimeSpan.FromSeconds(_latest?.Seconds ?? 0);

    /// <summary>Whether the process has no CPU to spare, so that what watching takes is taken from its work.</summary>
    public bool CpuIsFull { get; private set; }

    public ProbeReading? Latest => _time.Moment() - LastHeardAt < MaxAge ? _latest : null;

    public PoolReading? LastReading { get; private set; }

    public ProbeReading? Read() => Latest;

    public void ForgetBefore(TimeSpan time) => _readings.DropWhile(reading => reading.At < time);

    /// <summary>Call often. It turns on the event counters once it is clear that there will be no meters.</summary>
    /// <exception cref="EventPipeException">The process did not answer.</exception>
    public void EnsureSource(CancellationToken cancellation)
    {
        var hasWaitedInVain = _latest is null && _time.Moment() - _start > MaxWaitForMeters;
        if (_eventCounterTrace is null && (_meters.IsUnavailable || hasWaitedInVain))
        {
            _eventCounterTrace = OpenTrace.Start(
                _process, [EventCounterReader.RuntimeCounters], _eventCounters.Listen, cancellation);
        }
    }

    /// <summary>A process that is not told notices the end only when it next writes, and polls until then.</summary>
    public IEnumerable<OpenTrace> Traces => _eventCounterTrace is null ? [_trace] : [_trace, _eventCounterTrace];

    public void Dispose()
    {
        _trace.Dispose();
        _eventCounterTrace?.Dispose();
    }

    private void Listen(TraceEventSource events)
    {
        _meters.Listen(events);
        _extras.Listen(events);
    }

    private void TakeFromMeters(PoolReading reading)
    {
        if (_eventCounterTrace is null)
        {
            Take(reading);
        }
    }

    private void Take(PoolReading counters)
    {
        var previous = _latest;
        var machineCpu = MachineCpu.Read();
        var quota = _process.ReadQuota();
        var reading = counters with
        {
            MachineCpu = MachineCpu.BusyShare(previous?.MachineCpu, machineCpu),
            Throttled = CpuQuota.ThrottledShare(_lastQuota, quota),
            FullConnectionPool = _extras.FullConnectionPool,
        };
        _readings.Enqueue(reading);
        LastReading = reading;
        _lastQuota = quota;
        CpuIsFull = reading.CpuIsFull || CpuLoad.IsFull(reading.CpuCores / Cores);

        // A probe's reading has running totals, where a recording has each second's part.
        var seconds = (reading.At - LastHeardAt).TotalSeconds;
        _latest = new ProbeReading
        {
            Seconds = (reading.At - _start).TotalSeconds,
            Threads = reading.Threads,
            QueueLength = reading.QueueLength,
            Cores = Cores,
            MinThreads = _minThreads,
            CpuSeconds = (previous?.CpuSeconds ?? 0) + ((reading.CpuCores ?? 0) * seconds),
            MachineCpu = machineCpu,
            MemoryBytes = reading.MemoryBytes,
            LockContentions = (previous?.LockContentions ?? 0) + (reading.LockContentions ?? 0),
            GcPauseMs = (previous?.GcPauseMs ?? 0) + ((reading.GcPauseShare ?? 0) * seconds * 1000),
        };
    }
}
