using System.Diagnostics.Tracing;
using System.Globalization;
using AsyncBench.Diagnostics.Recordings;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Tracing;

namespace AsyncBench.Diagnostics.Sources.Events;

/// <summary>Turns the runtime's meters (.NET 9 and later) and Npgsql's into readings.</summary>
/// <param name="take">Gets each reading, with a moment on the <c>Clock</c> as its time.</param>
internal sealed class MeterReader(Action<PoolReading> take)
{
    private const string ProviderName = "System.Diagnostics.Metrics";
    private const long MessagesAndValues = 0x3;

    private const string Threads = "dotnet.thread_pool.thread.count";
    private const string QueueLength = "dotnet.thread_pool.queue.length";
    private const string Completed = "dotnet.thread_pool.work_item.count";
    private const string CpuTime = "dotnet.process.cpu.time";
    private const string Memory = "dotnet.process.memory.working_set";
    private const string Contentions = "dotnet.monitor.lock_contentions";
    private const string GcPause = "dotnet.gc.pause.time";

    private static readonly string[] RuntimeInstruments =
        [Threads, QueueLength, Completed, CpuTime, Memory, Contentions, GcPause];

    /// <summary>The name in Npgsql 10, and the one before.</summary>
    private static readonly string[] PendingRequests =
        ["db.client.connection.npgsql.pending_requests", "db.client.connections.pending_requests"];

    private Dictionary<string, double> _round = [];
    private Dictionary<string, double> _previous = [];
    private TimeSpan _previousAt;
    private double _lowestPending;
    private bool _hasPoolMeters;

    /// <summary>Whether no readings will come: the runtime has no such meters, or another tool has them.</summary>
    public bool IsUnavailable { get; private set; }

    /// <summary>
    /// A process has one session of meters, which tools share only if these settings agree. They are dotnet-counters'.
    /// </summary>
    public static EventPipeProvider Provider()
    {
        var instruments = RuntimeInstruments
            .Select(name => $@"System.Runtime\{name}")
            .Concat(PendingRequests.Select(name => $@"Npgsql\{name}"));
        var settings = new Dictionary<string, string>
        {
            ["SessionId"] = "SHARED",
            ["ClientId"] = $"{Guid.NewGuid()}",
            ["RefreshInterval"] = "1",
            ["MaxTimeSeries"] = "1000",
            ["MaxHistograms"] = "10",
            ["Metrics"] = string.Join(',', instruments),
        };
        return new EventPipeProvider(ProviderName, EventLevel.Informational, MessagesAndValues, settings);
    }

    public void Listen(TraceEventSource events) =>
        events.Dynamic.AddCallbackForProviderEvent(ProviderName, eventName: null, Take);

    private void Take(TraceEvent data)
    {
        switch (data.EventName)
        {
            case "BeginInstrumentReporting":
                _hasPoolMeters |= InstrumentOf(data) == QueueLength;
                break;
            case "InitialInstrumentEnumerationComplete":
            case "MultipleSessionsNotSupportedError":
            case "MultipleSessionsConfiguredIncorrectlyError":
                IsUnavailable = !_hasPoolMeters;
                break;

            // .NET 9 and 10 publish the pool's size and queue as counters, so only their totals are of use.
            case "CounterRateValuePublished":
            case "UpDownCounterRateValuePublished":
                AddValue(InstrumentOf(data), $"{data.PayloadByName("value")}");
                break;
            case "Collection/Stop":
                EndRound(data.Moment());
                break;
        }
    }

    private static string InstrumentOf(TraceEvent data) => $"{data.PayloadByName("instrumentName")}";

    /// <summary>An instrument has a value for each set of tags, such as user and system time.</summary>
    private void AddValue(string instrument, string text)
    {
        if (double.TryParse(text, CultureInfo.InvariantCulture, out var value))
        {
            _round[instrument] = _round.GetValueOrDefault(instrument) + value;
        }
    }

    private void EndRound(TimeSpan at)
    {
        if (_round.TryGetValue(Threads, out var threads) && _round.TryGetValue(QueueLength, out var queueLength))
        {
            // Npgsql counts from the attach, so requests that already waited then take it below zero.
            var pending = PendingRequests.Sum(_round.GetValueOrDefault);
            _lowestPending = Math.Min(_lowestPending, pending);
            var seconds = (at - _previousAt).TotalSeconds;
            take(new PoolReading(at, (int)threads, (long)queueLength)
            {
                Completed = (long?)Increase(Completed),
                CpuCores = Increase(CpuTime) / seconds,
                GcPauseShare = Increase(GcPause) / seconds,
                LockContentions = (long?)Increase(Contentions),
                MemoryBytes = _round.TryGetValue(Memory, out var bytes) ? (long)bytes : null,
                WaitingForConnection = (int)(pending - _lowestPending),
            });
        }

        _previous = _round;
        _previousAt = at;
        _round = [];
    }

    private double? Increase(string instrument) =>
        _round.TryGetValue(instrument, out var now) && _previous.TryGetValue(instrument, out var before)
            ? now - before
            : null;
}
