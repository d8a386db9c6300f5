using System.Diagnostics.Tracing;
using System.Globalization;
using AsyncBench.Diagnostics.Recordings;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Tracing;

namespace AsyncBench.Diagnostics.Sources.Events;

/// <summary>
/// Turns event counters into readings. A source has one interval for all its listeners, which a trace can lower but
/// not restore, so the runtime's are asked for only where its meters cannot be had.
/// </summary>
/// <param name="take">Gets each reading, with a moment on the <c>Clock</c> as its time.</param>
/// <param name="isWindows">The system of the traced process; null if it is not known.</param>
internal sealed class EventCounterReader(Action<PoolReading> take, bool? isWindows)
{
    private const string Runtime = "System.Runtime";
    private const long ProcessorCountKeyword = 0x2;

    /// <summary>The runtime's counters of one round come one by one, in a fixed order. This is the last.</summary>
    private const string LastCounter = "time-in-jit";

    /// <summary>The default of dotnet-counters, which shows nothing at any other.</summary>
    private static readonly Dictionary<string, string> EverySecond = new() { ["EventCounterIntervalSec"] = "1" };

    /// <summary>Gives <see cref="Cores"/>, and turns on no counters.</summary>
    public static readonly EventPipeProvider CoreCount = new(Runtime, EventLevel.Informational, ProcessorCountKeyword);

    public static readonly EventPipeProvider RuntimeCounters =
        new(Runtime, EventLevel.Informational, ProcessorCountKeyword, EverySecond);

    /// <summary>No event of SqlClient has this keyword. With none at all, it would trace each call.</summary>
    public static readonly EventPipeProvider SqlClientCounters =
        new("Microsoft.Data.SqlClient.EventSource", EventLevel.Critical, keywords: 1L << 32, EverySecond);

    private readonly Dictionary<string, double> _values = [];
    private bool _isFirstRound = true;
    private int _machineCores;

    public int? Cores { get; private set; }

    /// <summary>The size of SqlClient's pool, if none of its connections is free; else 0.</summary>
    public int FullConnectionPool =>
        Counter("number-of-free-connections") == 0 ? (int)(Counter("number-of-pooled-connections") ?? 0) : 0;

    /// <summary>The percentage is of the process's cores, but on Windows of the whole machine's.</summary>
    public static double? CpuCores(double? percent, bool? isWindows, int? cores, int machineCores) =>
        isWindows switch
        {
            true => percent / 100 * machineCores,
            null when cores != machineCores => null,
            _ => percent / 100 * cores,
        };

    public void Listen(TraceEventSource events)
    {
        events.Dynamic.AddCallbackForProviderEvent(
            Runtime, "ProcessorCount", data => Cores = (int)data.PayloadValue(0));
        events.Dynamic.AddCallbackForProviderEvent(Runtime, "EventCounters", Take);
        events.Dynamic.AddCallbackForProviderEvent(SqlClientCounters.Name, "EventCounters", Take);
    }

    private void Take(TraceEvent data)
    {
        if (data.PayloadValue(0) is not IDictionary<string, object> payload)
        {
            return;
        }

        // A PollingCounter reports a mean, and an IncrementingPollingCounter an increment.
        var counter = (IDictionary<string, object>)payload["Payload"];
        var name = $"{counter["Name"]}";
        _values[name] = Number(counter.ContainsKey("Mean") ? "Mean" : "Increment");
        if (name == LastCounter)
        {
            _machineCores = data.Source.NumberOfProcessors;
            EndRound(data.Moment(), Number("IntervalSec"));
        }

        double Number(string field) => Convert.ToDouble(counter[field], CultureInfo.InvariantCulture);
    }

    private void EndRound(TimeSpan at, double seconds)
    {
        if (Counter("threadpool-thread-count") is not { } threads
            || Counter("threadpool-queue-length") is not { } queue)
        {
            return;
        }

        take(new PoolReading(at, (int)threads, (long)queue)
        {
            Completed = (long?)SinceLastRound("threadpool-completed-items-count"),
            CpuCores = CpuCores(SinceLastRound("cpu-usage"), isWindows, Cores, _machineCores),
            GcPauseShare = SinceLastRound("total-pause-time-by-gc") / 1000 / seconds,
            LockContentions = (long?)SinceLastRound("monitor-lock-contention-count"),
            MemoryBytes = (long?)(Counter("working-set") * 1e6),
        });
        _isFirstRound = false;
    }

    /// <summary>The first round covers an unknown time before the attach.</summary>
    private double? SinceLastRound(string name) => _isFirstRound ? null : Counter(name);

    private double? Counter(string name) =>
        _values.TryGetValue(name, out var value) && double.IsFinite(value) ? value : null;
}
