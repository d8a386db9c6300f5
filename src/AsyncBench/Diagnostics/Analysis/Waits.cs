using System.Text.RegularExpressions;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>How much a stack alone proves.</summary>
internal enum WaitKind
{
    /// <summary>The thread waits: it is in one of the runtime's waits.</summary>
    Certain,

    /// <summary>The thread waits, but healthy code meets a taken lock for a moment too.</summary>
    Lock,

    /// <summary>The thread is in a system call that may wait, or may be working.</summary>
    SystemCall,

    /// <summary>The stack tells nothing: the thread may be running, or asleep in native code.</summary>
    Unclear,
}

/// <param name="Fix">The usual way out, for code that its user owns.</param>
internal sealed record Wait(string Name, WaitKind Kind, string Fix);

/// <summary>The runtime's blocking calls, by their frames. Nothing here knows any application or library.</summary>
internal static partial class Waits
{
    /// <summary>On .NET 8 a thread that waits for a lock has no frame above the method with the lock.</summary>
    private const string LazyLock = "System.Lazy.ExecutionAndPublication";

    private const string Shorten =
        "Do the slow work outside the lock, or guard it with SemaphoreSlim and await WaitAsync.";

    public static readonly Wait Monitor = new("Monitor.Enter", WaitKind.Lock, Shorten);

    public static readonly Wait Native = new(
        "native code",
        WaitKind.Unclear,
        "Call an async form if there is one, or make the call on a dedicated thread."
    );

    private static readonly (Regex Frames, Wait Wait)[] Known =
    [
        (
            Pattern(
                @"Tasks\.Task\.(Wait|WaitAll|WaitAny|InternalWait|SpinThenBlockingWait|GetResultCore|get_Result)\w*"
                    + @"|Tasks\.ValueTask\.get_Result|CompilerServices\.[\w+]*Awaiter\.(GetResult|HandleNonSuccess\w*)"
            ),
            new(
                "Task.Wait",
                WaitKind.Certain,
                "Await the task instead of .Result, .Wait() or GetAwaiter().GetResult(), "
                    + "and make the callers async too."
            )
        ),
        (
            Pattern(@"Lazy\.(ExecutionAndPublication|CreateValue|get_Value)"),
            new("Lazy<T>.Value", WaitKind.Lock, "Create the value at start-up, or keep a Lazy<Task<T>> and await it.")
        ),
        (
            Pattern(@"Concurrent\.BlockingCollection\.\w+"),
            new("BlockingCollection", WaitKind.Certain, "Use a Channel<T>, and await ReadAsync and WriteAsync.")
        ),
        (
            Pattern(@"SemaphoreSlim\.Wait(?!\w*Async)\w*"),
            new("SemaphoreSlim.Wait", WaitKind.Certain, "Await WaitAsync instead.")
        ),
        (
            Pattern(@"(ManualResetEventSlim|CountdownEvent|Barrier)\.\w*Wait"),
            new(
                "ManualResetEventSlim.Wait",
                WaitKind.Certain,
                "Signal with a TaskCompletionSource, and await its task."
            )
        ),
        (Pattern(@"ReaderWriterLockSlim\.\w+"), new("ReaderWriterLockSlim.Enter", WaitKind.Lock, Shorten)),
        (Pattern(@"Threading\.Lock\.\w*Enter\w*"), new("Lock.Enter", WaitKind.Lock, Shorten)),
        (Pattern(@"Threading\.Monitor\.\w*Enter\w*"), Monitor),
        (
            Pattern(@"Threading\.Monitor\.\w*Wait\w*"),
            new("Monitor.Wait", WaitKind.Certain, "Signal with a TaskCompletionSource or a Channel<T>, and await that.")
        ),
        (
            Pattern(@"Threading\.WaitHandle\.Wait\w*"),
            new(
                "WaitHandle.WaitOne",
                WaitKind.Certain,
                "Signal with a TaskCompletionSource or SemaphoreSlim, and await that."
            )
        ),
        (
            Pattern(@"Threading\.Spin(Wait|Lock)\.\w+"),
            new("SpinWait", WaitKind.Lock, "Await a signal instead of polling for it.")
        ),
        (Pattern(@"Threading\.Thread\.Sleep\w*"), new("Thread.Sleep", WaitKind.Certain, "Await Task.Delay instead.")),
        (
            Pattern(@"Threading\.Thread\.Join\w*"),
            new("Thread.Join", WaitKind.Certain, "Have the thread complete a TaskCompletionSource, and await its task.")
        ),
        (
            Pattern(@"Pipes\.\w*PipeStream\.(Read|Write|Connect|WaitForConnection)(Core|Internal|Byte)?"),
            new(
                "PipeStream.Read",
                WaitKind.SystemCall,
                "Open the pipe with PipeOptions.Asynchronous, and await ReadAsync and WriteAsync."
            )
        ),
        (
            Pattern(@"Sockets\.(Socket|SocketPal|SocketAsyncContext)\.Receive(From)?"),
            new("Socket.Receive", WaitKind.Certain, "Await ReceiveAsync, or the stream's ReadAsync.")
        ),
        (
            Pattern(@"Sockets\.(Socket|SocketPal)\.(Do)?Connect"),
            new("Socket.Connect", WaitKind.SystemCall, "Await ConnectAsync instead.")
        ),
        (
            Pattern(@"Sockets\.(Socket|SocketPal)\.Send(To)?"),
            new("Socket.Send", WaitKind.SystemCall, "Await SendAsync, or the stream's WriteAsync.")
        ),
        (
            Pattern(@"Sockets\.(Socket|SocketPal)\.(Poll|Select|Accept)"),
            new("Socket.Poll", WaitKind.SystemCall, "Await the socket's async methods instead.")
        ),
        (
            Pattern(@"Net\.(Dns|NameResolutionPal)\.\w*Get\w+"),
            new("Dns.GetHostAddresses", WaitKind.SystemCall, "Resolve the name once, and keep the address.")
        ),
        (
            Pattern(@"IO\.RandomAccess\.Read\w*AtOffset|IO\.(Strategies\.)?\w*FileStream\w*\.Read(Byte|Span)?(Slow)?"),
            new("FileStream.Read", WaitKind.SystemCall, "Read the file once at start-up, or await ReadAsync.")
        ),
        (
            Pattern(
                @"IO\.RandomAccess\.Write\w*AtOffset"
                    + @"|IO\.(Strategies\.)?\w*FileStream\w*\.(Write(Byte|Span)?|Flush(ToDisk|Write)?)"
            ),
            new("FileStream.Write", WaitKind.SystemCall, "Hand the writes to a background thread through a Channel<T>.")
        ),
    ];

    /// <param name="frames">The runtime's frames at the top of a stack, from the leaf outwards.</param>
    public static Wait Find(IReadOnlyList<Frame> frames)
    {
        // The leaf says whether the thread can be waiting at all. The outermost known frame is the call that the author
        // made.
        var leaf = frames.FirstOrDefault(frame => !IsNativeCall(frame));
        var isInWait = leaf is not null && (WaitPrimitive().IsMatch(leaf.Id) || leaf.Id == LazyLock);
        var isInSystemCall = frames.Count > 0 && (IsNativeCall(frames[0]) || SystemCallLayer().IsMatch(frames[0].Id));
        var known = frames.Select(frame => Of(frame.Id)).OfType<Wait>();
        return (
            isInWait
                ? known.LastOrDefault() is { Kind: WaitKind.SystemCall } emulated
                    ? emulated with
                    {
                        Kind = WaitKind.Certain,
                    }
                    : known.LastOrDefault()
                : isInSystemCall
                    ? known.LastOrDefault(wait => wait.Kind == WaitKind.SystemCall || wait.Name == "Socket.Receive")
                    : null
        ) ?? Native;
    }

    /// <summary>
    /// Whether two methods are layers of the same wait, as <c>.Result</c> and the runtime's method below it are.
    /// </summary>
    public static bool AreOneWait(string first, string second) => Of(second) is { } wait && Of(first) == wait;

    public static Wait? Of(string methodId) => Array.Find(Known, entry => entry.Frames.IsMatch(methodId)).Wait;

    private static bool IsNativeCall(Frame frame) =>
        frame.Type == "ILStubClass"
        || frame.Type.StartsWith("Interop", StringComparison.Ordinal)
        || frame.Method.Contains("g____PInvoke", StringComparison.Ordinal);

    private static Regex Pattern(string frames) => new($@"^System\.([\w.]+\.)?({frames})$");

    [GeneratedRegex(
        @"^System\.Threading\.(Monitor|Lock|Thread|WaitHandle|WaitSubsystem|LowLevelMonitor|Condition|ObjectHeader"
            + @"|SpinWait|SpinLock|ManualResetEventSlim|SemaphoreSlim|ReaderWriterLockSlim)"
            + @"[.+].*(Wait|Sleep|Enter|Join|Yield|Spin)(?!\w*Async)"
    )]
    private static partial Regex WaitPrimitive();

    // Optimized code makes the native call from these directly.
    [GeneratedRegex(
        @"^System\.(Net\.Sockets\.SocketPal|Net\.NameResolutionPal|IO\.RandomAccess|IO\.Pipes\.PipeStream)\."
    )]
    private static partial Regex SystemCallLayer();
}
