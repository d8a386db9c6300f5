using System.Collections.Concurrent;
using System.Diagnostics.Tracing;
using AsyncBench.Diagnostics.Analysis;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Parsers;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

namespace AsyncBench.Diagnostics.Tracing;

/// <summary>One compiled body of a method. A method has one for each time that it was compiled.</summary>
/// <param name="Type">As the runtime spells it, such as <c>Shop.Orders+&lt;LoadAsync&gt;d__3</c>.</param>
internal sealed record MethodBody(ulong Start, int Size, string Type, string Name, int Token, long Module)
{
    /// <summary>
    /// Pairs of an offset in the machine code and the offset in the IL that it came from; none for precompiled code.
    /// </summary>
    public (int Native, int Il)[] Offsets { get; init; } = [];

    /// <summary>The IL offset of the call that returns to an address.</summary>
    public int? IlOffsetAt(ulong address) =>
        Offsets
            .Where(pair => pair.Il >= 0 && pair.Native < (int)(address - Start))
            .OrderBy(pair => pair.Native)
            .Select(pair => (int?)pair.Il)
            .LastOrDefault();
}

/// <summary>
/// The methods and modules of a process, from the rundown that the runtime writes at the end of a trace.
/// </summary>
internal sealed class Symbols
{
    /// <summary>
    /// Adds the JIT's inlining decisions to a trace. They cost nothing once a service's code is compiled.
    /// </summary>
    public static readonly EventPipeProvider Inlining = new(
        ClrTraceEventParser.ProviderName,
        EventLevel.Verbose,
        (long)ClrTraceEventParser.Keywords.JitTracing
    );

    private readonly ConcurrentDictionary<ulong, MethodBody> _methods = new();
    private readonly ConcurrentDictionary<string, ConcurrentQueue<string>> _inlined = new();

    /// <summary>Each module's path in the process's own file system.</summary>
    public ConcurrentDictionary<long, string> Modules { get; } = new();

    /// <summary>
    /// The methods, other than the framework's, that the JIT has inlined into one since the attach. The outermost comes
    /// first.
    /// </summary>
    public IEnumerable<string> InlinedInto(string methodId) => _inlined.GetValueOrDefault(methodId) ?? [];

    /// <summary>Adds the methods that were compiled since the last time.</summary>
    public void Refresh(DiagnosticsClient client, CancellationToken cancellation) =>
        Pipe.Trace(client, Pipe.Nothing, TimeSpan.Zero, trace => Read(trace), cancellation, rundown: true);

    /// <summary>Reads a trace to its end, and hands on the events that describe themselves.</summary>
    public void Read(EventPipeSession trace, Action<TraceEvent>? other = null)
    {
        using var events = new EventPipeEventSource(trace.EventStream);
        var rundown = new ClrRundownTraceEventParser(events);
        (long Method, (int, int)[] Offsets) lastMap = default;

        // A body's map comes just before the body itself.
        rundown.MethodILToNativeMapDCStop += map =>
            lastMap = (
                map.MethodID,
                [
                    .. Enumerable
                        .Range(0, map.CountOfMapEntries)
                        .Select(entry => (map.NativeOffset(entry), map.ILOffset(entry))),
                ]
            );
        rundown.MethodDCStopVerbose += method =>
        {
            _methods[method.MethodStartAddress] = new MethodBody(
                method.MethodStartAddress,
                method.MethodSize,
                method.MethodNamespace,
                method.MethodName,
                method.MethodToken,
                method.ModuleID
            )
            {
                Offsets = lastMap.Method == method.MethodID ? lastMap.Offsets ?? [] : [],
            };
            lastMap = default;
        };
        rundown.LoaderModuleDCStop += module => Modules[module.ModuleID] = module.ModuleILPath;
        events.Clr.MethodInliningSucceeded += call =>
        {
            if (call.InlineeNamespace is var type && !Ownership.IsFramework(type))
            {
                _inlined
                    .GetOrAdd(Frame.IdOf(call.MethodBeingCompiledNamespace, call.MethodBeingCompiledName), _ => [])
                    .Enqueue(Frame.IdOf(type, call.InlineeName));
            }
        };
        if (other is not null)
        {
            events.Dynamic.All += other;
        }

        events.Process();
    }

    /// <summary>A function from an address to the method that holds it, for the methods known so far.</summary>
    public Func<ulong, MethodBody?> Index()
    {
        var methods = _methods.Values.OrderBy(method => method.Start).ToArray();
        var starts = Array.ConvertAll(methods, method => method.Start);

        // An address on a stack is where a call returns to, which may be the byte after the method's last.
        return address =>
            (Array.BinarySearch(starts, address) is var found && found < 0 ? ~found - 1 : found) is >= 0 and var index
            && address - starts[index] <= (ulong)methods[index].Size
                ? methods[index]
                : null;
    }
}
