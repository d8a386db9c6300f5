namespace AsyncBench.Diagnostics.Analysis;

/// <summary>A thread's frames from the leaf outwards, and what they show.</summary>
internal sealed class CallStack
{
    /// <summary>The runtime records this many frames from the leaf, and drops the root of a deeper stack.</summary>
    private const int MostFrames = 100;

    public CallStack(IReadOnlyList<Frame> frames)
    {
        Frames = frames;
        var runtime = frames.TakeWhile(frame => frame.Owner == Owner.Runtime).ToList();
        Waiter = frames.ElementAtOrDefault(runtime.Count);
        WaiterCallsWait =
            Waiter is { CallsNext: true } && runtime is [.., var called] && Waits.Of(called.Id) is not null;
        ApplicationFrames = [.. frames.Where(frame => frame.Owner == Owner.Application)];

        // Before .NET 9, a thread that waits to enter a lock has no frame above the method with the lock.
        Wait =
            runtime.Count == 0 && Waiter?.IsInsideLock == true
                ? Waits.Monitor with
                {
                    Kind = WaitKind.Unclear,
                }
                : Waits.Find(runtime);

        var hasWork = frames.Any(frame =>
            frame.Id
                is "System.Threading.ThreadPoolWorkQueue.Dispatch"
                    or "System.Threading.WindowsThreadPool.DispatchCallback"
        );
        IsIdleWorker = !hasWork && Waiter is null && frames.Any(IsWorkerRoot);
        IsPoolThread =
            hasWork || frames.Any(IsWorkerRoot) ? true
            : frames.Count >= MostFrames || frames[^1] == Frame.Unknown ? null
            : false;
    }

    public IReadOnlyList<Frame> Frames { get; }

    public IReadOnlyList<Frame> ApplicationFrames { get; }

    /// <summary>The application's frame that is closest to the leaf.</summary>
    public Frame? Nearest => ApplicationFrames is [var first, ..] ? first : null;

    /// <summary>The first frame that is not the runtime's: the code that makes the wait.</summary>
    public Frame? Waiter { get; }

    /// <summary>Whether the waiter's IL calls the wait itself, so that no frame can be missing between them.</summary>
    public bool WaiterCallsWait { get; }

    public Wait Wait { get; }

    /// <summary>What the waits of one place in the code have in common.</summary>
    public (string Wait, string? Waiter) Site => (Wait.Name, Waiter?.Id);

    /// <summary>Null if the root of the stack is missing.</summary>
    public bool? IsPoolThread { get; }

    public bool IsIdleWorker { get; }

    /// <summary>Whether the leaf has a name. Code that was compiled after the last rundown has none.</summary>
    public bool IsReadable => Frames[0] != Frame.Unknown;

    private static bool IsWorkerRoot(Frame frame) =>
        frame.Id == "System.Threading.PortableThreadPool+WorkerThread.WorkerThreadStart";
}
