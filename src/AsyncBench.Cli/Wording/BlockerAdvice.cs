using AsyncBench.Core.Results;

namespace AsyncBench.Cli.Wording;

/// <summary>What to do about a blocker.</summary>
internal static class BlockerAdvice
{
    private const string GetTheName =
        "The caller is an endpoint's own handler, which the JIT had inlined before the attach. "
        + "To get its name, attach before its first request, or start the service with -- COMMAND.";

    public static string For(Blocker blocker, WaitKind wait, Diagnosis diagnosis)
    {
        if (diagnosis.Deadlocks.Any(deadlock => deadlock.Methods.Contains(blocker.Method)))
        {
            return "End the deadlock: take the locks in the same order everywhere, or use one lock for both.";
        }

        var fix = LibraryAdvice.For(blocker)
            ?? ByContext(blocker)
            ?? (blocker.Library is null ? InOwnCode(blocker, wait) : InLibrary(blocker, diagnosis));
        return blocker is { IsNamelessHandler: true, Routes: [] } ? $"{fix} {GetTheName}" : fix;
    }

    private static string? ByContext(Blocker blocker) =>
        blocker.Context switch
        {
            BlockerContext.Logging =>
                "A logging sink blocks, and logging has no async form. Log less, or give the sink a queue and a "
                    + "thread of its own that drops what it cannot write.",
            BlockerContext.Initializer when blocker.Holder is null =>
                "This work is done once, and requests wait for it. Do it at start-up, before the service listens.",
            BlockerContext.BackgroundService =>
                "A long-running loop belongs on a thread of its own: start it with TaskCreationOptions.LongRunning.",
            BlockerContext.InsideAsyncMethod =>
                $"Your call is already async, but {blocker.Library} blocks inside its async method. "
                    + "Remove what it waits for, or limit how many requests call it at once.",
            _ => null,
        };

    private static string InLibrary(Blocker blocker, Diagnosis diagnosis)
    {
        if (blocker.Holder is not null && blocker.AsyncForm is null)
        {
            return "The threads queue behind the holder: do its slow work at start-up, or make it async.";
        }

        if (blocker.Method is null && !blocker.IsNamelessHandler)
        {
            return $"{blocker.Library} blocks with none of your code on the stack: look for an async mode, "
                + "or a newer version.";
        }

        if (blocker.AsyncForm is not null)
        {
            return $"Await {blocker.AsyncForm} instead.";
        }

        // Stacks from another machine come without the assemblies, in which an async form is looked up.
        var finding = diagnosis.Facts?.Reason == VerdictReason.SingleMoment
            ? $"The file does not show whether {blocker.LibraryCall} has an async form."
            : $"No async form of {blocker.LibraryCall} was found.";
        return $"{finding} Look for an async API of the library, or make the call on a thread of its own.";
    }

    /// <summary>An async form is the fix for I/O. Task.WaitAsync, for one, is not the async form of Wait.</summary>
    private static string InOwnCode(Blocker blocker, WaitKind wait)
    {
        var isIo = wait is WaitKind.Pipe or WaitKind.FileRead or WaitKind.FileWrite or WaitKind.SocketReceive
            or WaitKind.SocketConnect or WaitKind.SocketSend or WaitKind.Dns;
        return isIo && blocker.AsyncForm is not null ? $"Await {blocker.AsyncForm} instead." : ByWait(wait);
    }

    private static string ByWait(WaitKind wait) =>
        wait switch
        {
            WaitKind.Task =>
                "Await the task instead of .Result, .Wait() or GetAwaiter().GetResult(), "
                    + "and make the callers async too.",
            WaitKind.Lazy => "Create the value at start-up, or keep a Lazy<Task<T>> and await it.",
            WaitKind.BlockingCollection => "Use a Channel<T>, and await ReadAsync and WriteAsync.",
            WaitKind.Semaphore => "Await WaitAsync instead.",
            WaitKind.ManualResetEvent => "Signal with a TaskCompletionSource, and await its task.",
            WaitKind.ReaderWriterLock or WaitKind.Lock or WaitKind.MonitorEnter =>
                "Do the slow work outside the lock, or guard it with SemaphoreSlim and await WaitAsync.",
            WaitKind.MonitorWait => "Signal with a TaskCompletionSource or a Channel<T>, and await that.",
            WaitKind.WaitHandle => "Signal with a TaskCompletionSource or SemaphoreSlim, and await that.",
            WaitKind.SpinWait => "Await a signal instead of polling for it.",
            WaitKind.Sleep => "Await Task.Delay instead.",
            WaitKind.ThreadJoin => "Have the thread complete a TaskCompletionSource, and await its task.",
            WaitKind.Pipe => "Open the pipe with PipeOptions.Asynchronous, and await ReadAsync and WriteAsync.",
            WaitKind.SocketReceive => "Await ReceiveAsync, or the stream's ReadAsync.",
            WaitKind.SocketConnect => "Await ConnectAsync instead.",
            WaitKind.SocketSend => "Await SendAsync, or the stream's WriteAsync.",
            WaitKind.SocketPoll => "Await the socket's async methods instead.",
            WaitKind.Dns => "Resolve the name once, and keep the address.",
            WaitKind.FileRead => "Read the file once at start-up, or await ReadAsync.",
            WaitKind.FileWrite => "Hand the writes to a background thread through a Channel<T>.",
            WaitKind.NativeCode => "Make the call on a thread of its own, and await its result.",
            _ => throw new ArgumentOutOfRangeException(nameof(wait)),
        };
}
