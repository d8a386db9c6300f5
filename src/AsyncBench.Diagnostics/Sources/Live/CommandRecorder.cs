using System.Collections.Concurrent;
using AsyncBench.Common;
using AsyncBench.Common.Timing;
using AsyncBench.Diagnostics.Recordings;
using Microsoft.Diagnostics.NETCore.Client;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>Records the waits of every .NET process that a command starts, other than the SDK's own.</summary>
public sealed class CommandRecorder : IDisposable
{
    /// <summary>An announcement that comes as the command ends is still attached to.</summary>
    private static readonly TimeSpan MaxWaitForAttaches = TimeSpan.FromSeconds(5);

    private readonly TimeProvider _time;
    private readonly StartAnnouncements _announcements;
    private readonly CountdownEvent _attaching = new(1);
    private readonly ConcurrentQueue<WaitRecorder> _recorders = new();
    private int _missed;

    public CommandRecorder(TimeProvider time)
    {
        _time = time;
        _announcements = new StartAnnouncements(Attach);
        WarmUp();
    }

    /// <summary>The processes that lived on without answering, so that nothing is known of them.</summary>
    public int Missed => _missed;

    /// <summary>Adds what makes the command's processes known.</summary>
    public void AddTo(IDictionary<string, string?> environment) => _announcements.AddTo(environment);

    /// <summary>Ends the tracing of any process that is left, and gives a recording of each.</summary>
    /// <param name="own">The patterns of <c>--own</c>.</param>
    public List<Recording> Stop(IReadOnlyList<string> own)
    {
        _announcements.Dispose();
        _attaching.Signal();
        _attaching.Wait(MaxWaitForAttaches);
        return [.. _recorders.AsParallel().AsOrdered().Select(recorder => recorder.Stop(own))];
    }

    public void Dispose()
    {
        _announcements.Dispose();
        foreach (var recorder in _recorders)
        {
            recorder.Dispose();
        }
    }

    /// <summary>A new process does not wait for its trace, so the code that starts one is compiled first.</summary>
    private static void WarmUp()
    {
        var self = new DiagnosticsClient(Environment.ProcessId);
        EventPipe.IfAnswered(() =>
        {
            ProcessInfo.Read(self, CancellationToken.None);
            EventPipe.Start(self, [EventPipe.NoEvents], rundown: false, CancellationToken.None).Dispose();
        });
    }

    private void Attach(int id)
    {
        if (!_attaching.TryAddCount())
        {
            return;
        }

        try
        {
            Record(id);
        }
        catch (Exception fault) when (fault is EventPipeException or UserException)
        {
            // Most often the process has ended already, before any of the application's code could run.
            using var process = Processes.Find(id);
            if (process is not null && !Processes.IfAccessible(() => process.WaitForExit(TimeSpan.FromSeconds(1))))
            {
                Interlocked.Increment(ref _missed);
            }
        }
        finally
        {
            _attaching.Signal();
        }
    }

    private void Record(int id)
    {
        // .NET 8 gives the program's name only once it has loaded the program.
        var process = Retry.Until(_ => AttachIfNamed(id), EventPipe.Timeout, _time, CancellationToken.None);
        if (process is { Info.IsSdk: false })
        {
            var recorder = new WaitRecorder(process, _time, CancellationToken.None);
            _recorders.Enqueue(recorder);
            recorder.FetchNames(CancellationToken.None);
        }
    }

    private static Attachment? AttachIfNamed(int id)
    {
        var process = Attachment.ToProcess(id, CancellationToken.None);
        return process.Info.Program == "" ? null : process;
    }
}
