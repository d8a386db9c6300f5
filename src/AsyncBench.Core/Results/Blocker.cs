using System.Text.Json.Serialization;

namespace AsyncBench.Core.Results;

/// <summary>The runtime's call that a thread waits in.</summary>
public enum WaitKind
{
    NativeCode,
    Task,
    Lazy,
    BlockingCollection,
    Semaphore,
    ManualResetEvent,
    ReaderWriterLock,
    Lock,
    MonitorEnter,
    MonitorWait,
    WaitHandle,
    SpinWait,
    Sleep,
    ThreadJoin,
    Pipe,
    SocketReceive,
    SocketConnect,
    SocketSend,
    SocketPoll,
    Dns,
    FileRead,
    FileWrite,
}

/// <summary>The kind of work that waits.</summary>
public enum BlockerContext
{
    /// <summary>None of the others.</summary>
    Call,

    /// <summary>The application called a library's async method, which blocks all the same.</summary>
    InsideAsyncMethod,
    Logging,
    BackgroundService,

    /// <summary>Work that is done once: a static constructor, a <c>Lazy</c>'s value, or a singleton.</summary>
    Initializer,
}

/// <summary>A place in the code where pool threads wait.</summary>
public sealed record Blocker
{
    /// <summary>The nearest application method, or null if the stack has none or it has no name.</summary>
    public required string? Method { get; init; }

    /// <summary>Whether it is a handler that has no name, because the JIT inlined it before the attach.</summary>
    public bool IsNamelessHandler { get; init; }

    /// <summary>The assembly that makes the wait, where it is not the application.</summary>
    public required string? Library { get; init; }

    /// <summary>The name of the wait, such as <c>Thread.Sleep</c>.</summary>
    public required string BlockedIn { get; init; }

    /// <summary>Null in results that hold the wait's name alone.</summary>
    public WaitKind? WaitKind { get; init; }

    /// <summary>The share of all blocked pool time.</summary>
    public required double Share { get; init; }

    /// <summary>The routes on which it blocked, such as <c>GET /orders</c>, the worst first.</summary>
    public IReadOnlyList<string> Routes { get; init; } = [];

    /// <summary>The mean over the requests to its routes.</summary>
    public double? BlockedMsPerRequest { get; init; }

    /// <summary>Whether its time comes from samples, and not from the runtime's wait events.</summary>
    public bool IsEstimated { get; init; }

    /// <summary>The file and line of <see cref="Method"/>.</summary>
    public string? Source { get; init; }

    /// <summary>The same with the file's path, as its compiler saw it.</summary>
    public string? SourcePath { get; init; }

    /// <summary>The library's method that the application called.</summary>
    public string? LibraryCall { get; init; }

    /// <summary>The async form of the method that the application called, where its assembly has one.</summary>
    public string? AsyncForm { get; init; }

    public BlockerContext Context { get; init; }

    /// <summary>The other application methods that lead here, the most frequent first.</summary>
    public IReadOnlyList<string> Callers { get; init; } = [];

    /// <summary>One thread's stack, from the wait outwards.</summary>
    public IReadOnlyList<string> Stack { get; init; } = [];

    /// <summary>For a lock: the thread that held it.</summary>
    public Holder? Holder { get; init; }

    /// <summary>What to do about it, in words.</summary>
    public string? Fix { get; init; }

    public bool Allowed { get; init; }

    /// <summary>For a scan: whether no request after an endpoint's first blocked here.</summary>
    public bool IsFirstRequestOnly { get; init; }

    /// <summary>The names of the phases in which it was a blocker.</summary>
    public IReadOnlyList<string> Phases { get; init; } = [];

    /// <summary>What an endpoint's list of blockers calls it.</summary>
    [JsonIgnore]
    public string Name => Method ?? (IsNamelessHandler ? "the handler" : LibraryCall) ?? BlockedIn;

    /// <summary>Whether threads take turns here, so that more of them would only make the line longer.</summary>
    [JsonIgnore]
    public bool IsBottleneck =>
        Holder is not null
        || Context == BlockerContext.Logging
        || Library == "Microsoft.Data.Sqlite"
        || WaitKind is Results.WaitKind.Lock or Results.WaitKind.MonitorEnter or Results.WaitKind.ReaderWriterLock
            or Results.WaitKind.Lazy or Results.WaitKind.Semaphore;

    /// <summary>Whether it is the same place in another diagnosis. Lines move as code is edited.</summary>
    public bool IsSameAs(Blocker other) =>
        Method == other.Method && Library == other.Library && (Library is not null || BlockedIn == other.BlockedIn);
}

/// <param name="BlockedIn">Null if the holder was running.</param>
public sealed record Holder(string? Method, string? BlockedIn, bool IsPoolThread, IReadOnlyList<string> Stack)
{
    /// <summary>Whether the runtime named it as the lock's owner. Otherwise it is only probable.</summary>
    public bool IsRecorded { get; init; }
}
