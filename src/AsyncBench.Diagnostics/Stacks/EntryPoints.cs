namespace AsyncBench.Diagnostics.Stacks;

/// <summary>The frames at a stack's root that say what its thread is doing, on each runtime and system.</summary>
internal static class EntryPoints
{
    /// <summary>
    /// Where a pool thread takes up work. Idle ones have no managed frame, except in the portable pool.
    /// </summary>
    private static readonly HashSet<string> Dispatchers =
    [
        "System.Threading.ThreadPoolWorkQueue.Dispatch",

        // The optional Windows thread pool of .NET 8 and later.
        "System.Threading.WindowsThreadPool.DispatchCallback",
        "System.Threading.ThreadPoolBoundHandle.OnNativeIOCompleted",
        "System.Threading.TimerQueue.TimerCallbackWindowsThreadPool",
        "System.Threading.RegisteredWaitHandle.RegisteredWaitCallback",

        // The native pool of .NET Framework, which also ran I/O completions on Windows until .NET 6.
        "System.Threading._ThreadPoolWaitCallback.PerformWaitCallback",
        "System.Threading._IOCompletionCallback.PerformIOCompletionCallback",
        "System.Threading._ThreadPoolWaitOrTimerCallback.PerformWaitOrTimerCallback",
        "System.Threading.TimerQueue.AppDomainTimerCallback",
    ];

    /// <summary>IIS calls ASP.NET on .NET Framework from native code, on a pool thread.</summary>
    private static readonly HashSet<string> IisRequests =
    [
        "System.Web.Hosting.PipelineRuntime.ProcessRequestNotification",
        "System.Web.Hosting.PipelineRuntime.ProcessRequestNotificationHelper",
        "System.Web.Hosting.ISAPIRuntime.ProcessRequest",
    ];

    public static bool TakesUpWork(Frame frame) => Dispatchers.Contains(frame.Id) || IisRequests.Contains(frame.Id);

    public static bool IsWorkerRoot(Frame frame) =>
        frame.Id == "System.Threading.PortableThreadPool+WorkerThread.WorkerThreadStart";

    /// <summary>Kestrel's, IIS's or the test server's loop over requests.</summary>
    public static bool BeginsRequest(Frame frame)
    {
        var isLoop = frame.Type.Contains("+<ProcessRequest", StringComparison.Ordinal)
            || frame.Type.Contains("<RunRequestAsync", StringComparison.Ordinal);
        return (isLoop && frame.IsAspNetCore) || IisRequests.Contains(frame.Id);
    }
}
