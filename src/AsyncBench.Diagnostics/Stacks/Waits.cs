using System.Text.RegularExpressions;
using AsyncBench.Core.Results;

namespace AsyncBench.Diagnostics.Stacks;

/// <summary>How much a stack alone proves about its thread.</summary>
internal enum WaitProof
{
    /// <summary>The thread waits: it is in one of the runtime's waits.</summary>
    Certain,

    /// <summary>The thread waits, but healthy code meets a taken lock for a moment too.</summary>
    Lock,

    /// <summary>The thread is in a system call that may wait, or may be working.</summary>
    SystemCall,

    /// <summary>The thread may be running, or asleep in native code.</summary>
    None,
}

/// <param name="Name">The call as a developer knows it.</param>
internal sealed record Wait(WaitKind Kind, string Name, WaitProof Proof);

/// <summary>The runtime's blocking calls, by their frames. Nothing here knows any application.</summary>
internal static partial class Waits
{
    public static readonly Wait NativeCode = new(WaitKind.NativeCode, "native code", WaitProof.None);
    public static readonly Wait MonitorEnter = new(WaitKind.MonitorEnter, "Monitor.Enter", WaitProof.Lock);

    /// <summary>On .NET 8, a thread that waits for a <c>Lazy</c> has no frame above this one.</summary>
    private const string LazyLock = "System.Lazy.ExecutionAndPublication";

    /// <summary>Each wait, with patterns for the ends of its methods' full names. The first match wins.</summary>
    private static readonly (Wait Wait, Regex Methods)[] Known =
    [
        Row(
            new(WaitKind.Task, "Task.Wait", WaitProof.Certain),
            @"Tasks\.Task\.(Wait|WaitAll|WaitAny|InternalWait|Spin(ThenBlocking)?Wait|GetResultCore|get_Result)\w*",
            @"Tasks\.ValueTask\.get_Result",
            @"CompilerServices\.[\w+]*Awaiter\.(GetResult|HandleNonSuccess\w*)"),
        Row(
            new(WaitKind.Lazy, "Lazy<T>.Value", WaitProof.Lock),
            @"Lazy\.(ExecutionAndPublication|CreateValue|get_Value)"),
        Row(
            new(WaitKind.BlockingCollection, "BlockingCollection", WaitProof.Certain),
            @"Concurrent\.BlockingCollection\.\w+"),
        Row(new(WaitKind.Semaphore, "SemaphoreSlim.Wait", WaitProof.Certain), @"SemaphoreSlim\.Wait(?!\w*Async)\w*"),
        Row(
            new(WaitKind.ManualResetEvent, "ManualResetEventSlim.Wait", WaitProof.Certain),
            @"(ManualResetEventSlim|CountdownEvent|Barrier)\.\w*Wait"),
        Row(new(WaitKind.ReaderWriterLock, "ReaderWriterLockSlim.Enter", WaitProof.Lock), @"ReaderWriterLockSlim\.\w+"),
        Row(new(WaitKind.Lock, "Lock.Enter", WaitProof.Lock), @"Threading\.Lock\.\w*Enter\w*"),
        Row(MonitorEnter, @"Threading\.Monitor\.\w*Enter\w*"),
        Row(new(WaitKind.MonitorWait, "Monitor.Wait", WaitProof.Certain), @"Threading\.Monitor\.\w*Wait\w*"),
        Row(
            new(WaitKind.WaitHandle, "WaitHandle.WaitOne", WaitProof.Certain),
            @"Threading\.WaitHandle\.(Internal)?Wait\w*"),
        Row(new(WaitKind.SpinWait, "SpinWait", WaitProof.Lock), @"Threading\.Spin(Wait|Lock)\.\w+"),
        Row(new(WaitKind.SpinWait, "Thread.Yield", WaitProof.Lock), @"Threading\.Thread\.(Yield|SpinWait)\w*"),
        Row(new(WaitKind.Sleep, "Thread.Sleep", WaitProof.Certain), @"Threading\.Thread\.Sleep\w*"),
        Row(new(WaitKind.ThreadJoin, "Thread.Join", WaitProof.Certain), @"Threading\.Thread\.Join\w*"),
        Row(
            new(WaitKind.Pipe, "PipeStream.Read", WaitProof.SystemCall),
            @"Pipes\.\w*PipeStream\.(Read|Write|Connect|WaitForConnection)(Core|Internal|Byte)?"),
        Row(
            new(WaitKind.SocketReceive, "Socket.Receive", WaitProof.Certain),
            @"Sockets\.(Socket|SocketPal|SocketAsyncContext)\.Receive(From)?"),
        Row(
            new(WaitKind.SocketConnect, "Socket.Connect", WaitProof.SystemCall),
            @"Sockets\.(Socket|SocketPal)\.(Do)?Connect"),
        Row(new(WaitKind.SocketSend, "Socket.Send", WaitProof.SystemCall), @"Sockets\.(Socket|SocketPal)\.Send(To)?"),
        Row(
            new(WaitKind.SocketPoll, "Socket.Poll", WaitProof.SystemCall),
            @"Sockets\.(Socket|SocketPal)\.(Poll|Select|Accept)"),
        Row(
            new(WaitKind.Dns, "Dns.GetHostAddresses", WaitProof.SystemCall),
            @"Net\.(Dns|NameResolutionPal)\.\w*Get\w+"),
        Row(
            new(WaitKind.FileRead, "FileStream.Read", WaitProof.SystemCall),
            @"IO\.RandomAccess\.Read\w*AtOffset",
            @"IO\.(Strategies\.)?\w*FileStream\w*\.Read(Byte|Span|Core|FileNative)?(Slow)?"),
        Row(
            new(WaitKind.FileWrite, "FileStream.Write", WaitProof.SystemCall),
            @"IO\.RandomAccess\.Write\w*AtOffset",
            @"IO\.(Strategies\.)?\w*FileStream\w*\.(Write(Byte|Span|Core|FileNative)?|Flush(ToDisk|Write)?)"),
    ];

    /// <summary>
    /// The leaf says whether the thread can be waiting at all. The outermost known call names the wait.
    /// </summary>
    /// <param name="frames">The runtime's frames at the top of a stack, from the leaf outwards.</param>
    public static Wait Find(IReadOnlyList<Frame> frames)
    {
        var known = frames.Select(frame => Of(frame.Id)).OfType<Wait>().ToList();
        if (known.Count == 0)
        {
            return NativeCode;
        }

        var managedLeaf = frames.FirstOrDefault(frame => !IsNativeCall(frame));
        if (managedLeaf is not null && IsWaitPrimitive(managedLeaf))
        {
            // Even a call that never waits, such as SemaphoreSlim.Wait(0), takes a lock of its own for a moment.
            var outermost = known[^1];
            if (known[0] == MonitorEnter)
            {
                return outermost with { Proof = WaitProof.Lock };
            }

            // The runtime emulates some blocking I/O with a wait of its own, which leaves no doubt.
            return outermost.Proof == WaitProof.SystemCall ? outermost with { Proof = WaitProof.Certain } : outermost;
        }

        if (IsNativeCall(frames[0]) || SystemCallLayer().IsMatch(frames[0].Id))
        {
            return known.FindLast(wait => wait.Proof == WaitProof.SystemCall || wait.Kind == WaitKind.SocketReceive)
                ?? NativeCode;
        }

        // Hot code inlines a wait down to its native call. The system has to say whether such a thread sleeps.
        var isInlined = frames[0].IsRestored || Of(frames[0].Id)?.Kind == WaitKind.Task;
        return isInlined ? known[0] with { Proof = WaitProof.SystemCall } : NativeCode;
    }

    /// <summary>On Windows, SqlClient does its network calls in a native library of its own.</summary>
    public static Wait OfNativeCall(Frame caller) =>
        caller.Method switch
        {
            "SNIReadSyncOverAsync" or "SniReadSyncOverAsync" or "ReadSyncOverAsync" or "ReadSniSyncOverAsync" =>
                new(WaitKind.SocketReceive, "SqlClient's native read", WaitProof.Certain),
            "SNIOpenSyncEx" or "SniOpenSyncEx" =>
                new(WaitKind.SocketConnect, "SqlClient's native connect", WaitProof.Certain),
            _ => NativeCode,
        };

    /// <summary>Whether two methods belong to one wait, as <c>.Result</c> and the method that it calls do.</summary>
    public static bool AreOneWait(string firstId, string secondId) => Of(secondId) is { } wait && Of(firstId) == wait;

    public static Wait? Of(string methodId) => Array.Find(Known, row => row.Methods.IsMatch(methodId)).Wait;

    /// <summary>Whether a thread may be in a known wait with a method of this type at the top of its stack.</summary>
    public static bool MayBeLeaf(string type) =>
        type.StartsWith("System.Threading.", StringComparison.Ordinal)
        || type.StartsWith("System.Net.Sockets.", StringComparison.Ordinal)
        || type.StartsWith("Interop", StringComparison.Ordinal)
        || type == "ILStubClass";

    private static bool IsWaitPrimitive(Frame frame) => WaitPrimitive().IsMatch(frame.Id) || frame.Id == LazyLock;

    public static bool IsNativeCall(Frame frame) =>
        frame.Type == "ILStubClass"
        || frame.Type.StartsWith("Interop", StringComparison.Ordinal)
        || frame.Type.Contains("NativeMethods", StringComparison.Ordinal)
        || frame.Type == "Microsoft.Win32.Win32Native"
        || frame.Method.Contains("g____PInvoke", StringComparison.Ordinal);

    private static (Wait, Regex) Row(Wait wait, params string[] methods) =>
        (wait, new Regex($@"^System\.([\w.]+\.)?({string.Join('|', methods)})$"));

    [GeneratedRegex(
        @"^System\.Threading\.(Monitor|Lock|Thread|WaitHandle|WaitSubsystem|LowLevelMonitor|Condition|ObjectHeader"
            + @"|SpinWait|SpinLock|ManualResetEventSlim|SemaphoreSlim|ReaderWriterLockSlim)"
            + @"[.+].*(Wait|Sleep|Enter|Join|Yield|Spin)(?!\w*Async)")]
    private static partial Regex WaitPrimitive();

    // Optimized code makes the native call from these directly.
    [GeneratedRegex(
        @"^System\.(Net\.Sockets\.SocketPal|Net\.NameResolutionPal|IO\.RandomAccess|IO\.Pipes\.PipeStream)\.")]
    private static partial Regex SystemCallLayer();
}
