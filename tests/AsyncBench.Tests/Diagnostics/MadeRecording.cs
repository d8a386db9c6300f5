using AsyncBench.Cli.Wording;
using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Analysis;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Sources.Symbols;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Tests.Diagnostics;

/// <summary>Made-up observations: ten seconds, with four snapshots and two readings in each.</summary>
internal static class MadeRecording
{
    public const string Pool =
        " System.Threading.ThreadPoolWorkQueue.Dispatch "
        + "System.Threading.PortableThreadPool+WorkerThread.WorkerThreadStart";
    public const string Sleep = "System.Threading.Thread.Sleep ";

    public static readonly CallStack Idle = Stack(
        "System.Threading.LowLevelLifoSemaphore.WaitNative "
            + "System.Threading.PortableThreadPool+WorkerThread.WorkerThreadStart");
    public static readonly CallStack Sleeping = Stack(Sleep + "App.Orders.Load" + Pool);
    public static readonly CallStack Unclear = Stack("Vendor.Driver.Call App.Orders.Load" + Pool);
    public static readonly CallStack Dedicated = Stack(Sleep + "App.Jobs.Loop");

    public static CallStack Stack(string frames) => new([.. frames.Split(' ').Select(FrameOf)]);

    private static Frame FrameOf(string name)
    {
        var lastDot = name.LastIndexOf('.');
        var type = name[..lastDot];
        var isRuntime = name.StartsWith("System.", StringComparison.Ordinal);
        var assembly = isRuntime ? "System.Private.CoreLib" : name.Split('.')[0];
        return new Frame(type, name[(lastDot + 1)..], assembly, new Ownership("App", [], own: []).Of(assembly, type));
    }

    /// <param name="threads">The stacks of a snapshot, by its index. A thread's id is its place.</param>
    /// <param name="lockOwner">The recorded owner, by the snapshot's index and the thread's id.</param>
    public static Diagnosis Diagnose(
        Func<int, CallStack[]> threads,
        int queue = 0,
        double cpu = 0.1,
        double throttled = 0,
        bool? asleep = null,
        int completed = 500,
        string[] allowed = null,
        Func<int, int, int?> lockOwner = null,
        bool hasLostEvents = false,
        Func<Recording, Recording> change = null)
    {
        var snapshots = Enumerable
            .Range(0, 40)
            .Select(index => new Snapshot(
                TimeSpan.FromSeconds(index / 4.0),
                [
                    .. threads(index).Select((stack, thread) =>
                        new ThreadStack(thread, stack, 1, new ThreadFacts(asleep, null))
                        {
                            LockOwnerId = lockOwner?.Invoke(index, thread),
                        }),
                ]));
        var readings = Enumerable
            .Range(0, 20)
            .Select(index => new PoolReading(TimeSpan.FromSeconds(index / 2.0), 4, queue)
            {
                CpuCores = cpu,
                Throttled = throttled,
                Completed = completed,
            });
        var process = new WatchedProcess(1, "App", null, Cores: 2, null);
        var recording = new Recording(process)
        {
            Readings = [.. readings],
            Snapshots = [.. snapshots],
            HasLostEvents = hasLostEvents,
        };
        recording = change?.Invoke(recording) ?? recording;
        return Sentences.AddTo(StarvationAnalyzer.Analyze(recording, TimeRange.All, allowed ?? []));
    }

    public static Func<Recording, Recording> EachReading(Func<PoolReading, PoolReading> change) =>
        recording => recording with { Readings = [.. recording.Readings.Select(change)] };
}
