using System.Diagnostics.Tracing;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Parsers;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

namespace AsyncBench.Diagnostics.Sources.Events;

/// <summary>A wait whose stack is still addresses. Its times are moments on the <c>Clock</c>.</summary>
/// <param name="Activity">The id of the request that waited, while requests are traced.</param>
/// <param name="Samples">For a wait that the profiler saw; 0 for one that the runtime recorded.</param>
internal readonly record struct RawWait(
    int ThreadId,
    TimeSpan From,
    TimeSpan To,
    ulong[] Addresses,
    Guid Activity,
    int Samples = 0)
{
    /// <summary>Whether its event says that it is a <c>Monitor.Wait</c>, as a task's wait is.</summary>
    public bool IsMonitorWait { get; init; }
}

/// <summary>
/// Every wait on a task, monitor, semaphore or event, from the runtime's wait events. .NET 8 raises none.
/// </summary>
internal sealed class WaitLog
{
    public static readonly EventPipeProvider Provider =
        new(ClrTraceEventParser.ProviderName, EventLevel.Verbose, (long)ClrTraceEventParser.Keywords.WaitHandle);

    /// <summary>About 25 MB. The oldest are dropped.</summary>
    private const int MaxWaits = 500_000;

    private readonly Lock _gate = new();
    private readonly Dictionary<int, RawWait> _openByThread = [];
    private readonly Queue<RawWait> _ended = new();
    private readonly HashSet<ulong[]> _monitorWaits = [];
    private TimeSpan _completeSince = TimeSpan.MinValue;

    public void Listen(TraceEventSource events, StackReader stacks)
    {
        events.Clr.WaitHandleWaitStart += start => Begin(start, stacks.StackOf(start));
        events.Clr.WaitHandleWaitStop += End;
    }

    /// <summary>The waits between two moments, with those that still go on; none if some were dropped.</summary>
    public List<RawWait> Between(TimeSpan from, TimeSpan to)
    {
        lock (_gate)
        {
            var open = _openByThread.Values.Select(wait => wait with { To = to });
            return from < _completeSince ? [] : [.. _ended.Concat(open).Where(wait => wait.To > from)];
        }
    }

    private void Begin(WaitHandleWaitStartTraceData start, ulong[]? stack)
    {
        // Monitor.Wait takes its lock again as it ends, which may raise a second wait from the same stack.
        if (stack is not null && start.WaitSource == WaitHandleWaitSource.MonitorWait)
        {
            _monitorWaits.Add(stack);
        }
        else if (stack is null || _monitorWaits.Contains(stack))
        {
            return;
        }

        lock (_gate)
        {
            var now = start.Moment();
            _openByThread[start.ThreadID] = new RawWait(start.ThreadID, now, now, stack, start.ActivityID)
            {
                IsMonitorWait = start.WaitSource == WaitHandleWaitSource.MonitorWait,
            };
        }
    }

    private void End(TraceEvent stop)
    {
        lock (_gate)
        {
            if (_openByThread.Remove(stop.ThreadID, out var wait))
            {
                _ended.Enqueue(wait with { To = stop.Moment() });
            }

            if (_ended.Count > MaxWaits)
            {
                _completeSince = _ended.Dequeue().To;
            }
        }
    }
}
