using AsyncBench.Diagnostics.Sources.Events;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>Traces a service's requests for a few seconds at a time, since that costs it CPU for each one.</summary>
internal sealed class RequestTrace(Attachment process) : IDisposable
{
    private const int MaxLogs = 10;

    private static readonly TimeSpan Length = TimeSpan.FromSeconds(5);

    private volatile bool _isWanted;
    private TimeSpan _endAt;

    /// <summary>Null between traces.</summary>
    public OpenTrace? Trace { get; private set; }

    /// <summary>Those of the last traces.</summary>
    public IReadOnlyList<RequestLog> Logs { get; private set; } = [];

    public void Request() => _isWanted = true;

    /// <summary>Call often. It starts a trace that is wanted, and ends one whose time is up.</summary>
    /// <exception cref="EventPipeException">The process did not answer.</exception>
    public void Step(TimeSpan now, CancellationToken cancellation)
    {
        if (Trace is null && _isWanted)
        {
            var log = new RequestLog();
            Trace = OpenTrace.Start(process, RequestLog.Providers, log.Listen, cancellation);
            Logs = [.. Logs.TakeLast(MaxLogs - 1), log];
            _endAt = now + Length;
        }
        else if (Trace is not null && now >= _endAt)
        {
            using var ended = Trace;
            Trace = null;
            _isWanted = false;
            ended.Stop(cancellation);
        }
    }

    public void Dispose() => Trace?.Dispose();
}
