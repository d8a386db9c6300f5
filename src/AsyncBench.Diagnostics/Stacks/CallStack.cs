using AsyncBench.Core.Results;

namespace AsyncBench.Diagnostics.Stacks;

/// <summary>One place in the code where threads wait: the kind of wait, and the method that makes it.</summary>
internal readonly record struct WaitSite(WaitKind Kind, string? WaiterId);

/// <summary>A thread's frames from the leaf outwards. Threads with equal frames share one instance.</summary>
internal sealed class CallStack
{
    /// <summary>The runtime records this many frames from the leaf, and drops the root of a deeper stack.</summary>
    private const int MaxFrames = 100;

    public CallStack(IReadOnlyList<Frame> frames)
    {
        var runtimeFrames = frames.TakeWhile(frame => frame.Owner == Owner.Runtime).ToList();
        Frames = frames;
        ApplicationFrames = [.. frames.Where(frame => frame.Owner == Owner.Application)];
        Waiter = frames.ElementAtOrDefault(runtimeFrames.Count);
        WaiterCallsWait = Waiter is { CallsNext: true }
            && runtimeFrames is [.., var called]
            && Waits.Of(called.Id) is not null;
        LibraryCall = Library is null ? null : FindLibraryCall();
        Wait = FindWait(runtimeFrames);

        var hasWork = frames.Any(EntryPoints.TakesUpWork);
        var isWorker = frames.Any(EntryPoints.IsWorkerRoot);
        var isRootMissing = frames.Count >= MaxFrames || frames[^1] == Frame.Unknown;
        IsStartOfRequest = frames.Any(EntryPoints.BeginsRequest);
        IsIdleWorker = isWorker && !hasWork && Waiter is null;
        if (hasWork || isWorker)
        {
            IsPoolThread = true;
        }
        else if (!isRootMissing)
        {
            IsPoolThread = false;
        }
    }

    public IReadOnlyList<Frame> Frames { get; }

    public IReadOnlyList<Frame> ApplicationFrames { get; }

    /// <summary>The application's frame that is closest to the leaf.</summary>
    public Frame? NearestApplicationFrame => ApplicationFrames is [var first, ..] ? first : null;

    /// <summary>The first frame that is not the runtime's: the code that makes the wait.</summary>
    public Frame? Waiter { get; }

    /// <summary>The frame that names the thread's place: the application's if it has one, else the waiter.</summary>
    public Frame? NamingFrame => NearestApplicationFrame ?? Waiter;

    /// <summary>The waiter's assembly, unless that is the application's.</summary>
    public string? Library => Waiter is { Owner: not Owner.Application } ? Waiter.Assembly : null;

    /// <summary>
    /// Where a library waits: the method that the application called. Without a frame of the application, it is where
    /// the thread entered the library.
    /// </summary>
    public Frame? LibraryCall { get; }

    /// <summary>The async form of the method that the application called, if it has one.</summary>
    public string? AsyncForm => NearestApplicationFrame?.AsyncForm;

    /// <summary>Whether the leaf is a call to native code. Optimized code may make one without such a frame.</summary>
    public bool IsInNativeCall => Waits.IsNativeCall(Frames[0]);

    /// <summary>Whether the waiter's IL calls the wait itself, so that no frame can be missing between them.</summary>
    public bool WaiterCallsWait { get; }

    public Wait Wait { get; }

    public WaitSite Site => new(Wait.Kind, Waiter?.Id);

    /// <summary>Null if the root of the stack is missing.</summary>
    public bool? IsPoolThread { get; }

    public bool IsIdleWorker { get; }

    /// <summary>Whether the web server is below the request's code, as it is until the first await.</summary>
    public bool IsStartOfRequest { get; }

    /// <summary>Whether the leaf has a name.</summary>
    public bool IsReadable => Frames[0] != Frame.Unknown;

    private Frame FindLibraryCall()
    {
        // The application's middleware calls the next one, which is not a call to whatever that goes on to do.
        var candidates = Frames
            .TakeWhile(frame => frame.Owner != Owner.Application)
            .Where(frame => frame.Owner != Owner.Runtime)
            .TakeWhile(frame => frame.Assembly == Library || !frame.IsAspNetCore);
        return candidates.Last(frame => NearestApplicationFrame is not null || frame.Assembly == Library);
    }

    private Wait FindWait(List<Frame> runtimeFrames)
    {
        // Before .NET 9, a thread that waits to enter a lock has no frame above the method with the lock.
        if (runtimeFrames.Count == 0 && Waiter is { IsInsideLock: true })
        {
            return Waits.MonitorEnter with { Proof = WaitProof.None };
        }

        var wait = Waits.Find(runtimeFrames);
        return wait == Waits.NativeCode && IsInNativeCall && Waiter is not null ? Waits.OfNativeCall(Waiter) : wait;
    }
}
