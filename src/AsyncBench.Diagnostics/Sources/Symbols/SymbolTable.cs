using System.Collections.Concurrent;
using System.Globalization;
using System.Text.RegularExpressions;
using AsyncBench.Core.Results;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Parsers;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

namespace AsyncBench.Diagnostics.Sources.Symbols;

/// <summary>
/// The methods and modules of a process, from the runtime's events and from the rundown: the list that the runtime
/// writes as a trace ends.
/// </summary>
internal sealed partial class SymbolTable
{
    /// <summary>What is loaded, compiled, inlined or first called. It costs nothing once the code has run.</summary>
    public const ClrTraceEventParser.Keywords Keywords = ClrTraceEventParser.Keywords.Loader
        | ClrTraceEventParser.Keywords.Jit
        | ClrTraceEventParser.Keywords.JitTracing
        | ClrTraceEventParser.Keywords.JittedMethodILToNativeMap
        | ClrTraceEventParser.Keywords.CompilationDiagnostic
        | ClrTraceEventParser.Keywords.MethodDiagnostic;

    /// <summary>Its event has no size. It ends where the next method that has run begins, or within this.</summary>
    private const int MaxPrecompiledBytes = 64 * 1024;

    private readonly ConcurrentDictionary<ulong, CompiledMethod> _methods = new();
    private readonly Lock _gate = new();
    private readonly List<Sighting> _dynamicMethods = [];

    /// <summary>Each module's path in the process's own file system.</summary>
    public ConcurrentDictionary<long, string> Modules { get; } = new();

    /// <summary>
    /// By each module's path: the id of the PDB that was built with it, which tells its file from another build.
    /// </summary>
    public ConcurrentDictionary<string, Guid> PdbIds { get; } = new();

    /// <summary>The runtime's, once a rundown has been read.</summary>
    public int? MajorVersion { get; private set; }

    /// <summary>That of the runtime in whose folder a file is.</summary>
    public static string? VersionIn(string path) =>
        RuntimeFolder().Match(path) is { Success: true } folder ? folder.Groups["version"].Value : null;

    public void AddModule(long id, string path, Guid? pdbId)
    {
        Modules[id] = path;
        if (pdbId is { } known && known != Guid.Empty)
        {
            PdbIds[path] = known;
        }
    }

    public void Add(CompiledMethod method) => _methods[method.Start] = method;

    /// <summary>The methods that are known so far.</summary>
    public AddressMap MapAddresses()
    {
        lock (_gate)
        {
            return new AddressMap(_methods.Values, _dynamicMethods);
        }
    }

    /// <summary>Drops the dynamic methods that had been unloaded by a moment.</summary>
    public void ForgetBefore(TimeSpan time)
    {
        lock (_gate)
        {
            var unloads = _dynamicMethods.Where(sighting => sighting.IsUnload && sighting.At < time)
                .ToLookup(sighting => sighting.Method.Start, sighting => sighting.At);
            _dynamicMethods.RemoveAll(sighting => unloads[sighting.Method.Start].Any(at => at >= sighting.At));
        }
    }

    public void Add(Sighting sighting)
    {
        lock (_gate)
        {
            _dynamicMethods.Add(sighting);
        }
    }

    public string? RuntimeName()
    {
        // Any other runtime lists its methods in a rundown.
        if (_methods.IsEmpty)
        {
            return WatchedProcess.NativeAot;
        }

        var version = Modules.Values.Select(VersionIn).OfType<string>().FirstOrDefault()
            ?? MajorVersion?.ToString(CultureInfo.InvariantCulture);
        return version is null ? null : $".NET {version}";
    }

    /// <summary>Takes what it needs from a trace, as that is read.</summary>
    public void Listen(TraceEventSource events)
    {
        ListenToRundown(new ClrRundownTraceEventParser(events));
        ListenToJit(events.Clr);
        ListenToPrecompiled(events.Clr);
        events.Clr.LoaderModuleLoad += AddModule;
    }

    private void AddModule(ModuleLoadUnloadTraceData module) =>
        AddModule(module.ModuleID, module.ModuleILPath, module.ManagedPdbSignature);

    private void ListenToRundown(ClrRundownTraceEventParser rundown)
    {
        // A body's map comes just before the body itself.
        Dictionary<long, IlMapping[]> mapsByMethod = [];
        rundown.MethodILToNativeMapDCStop += map => mapsByMethod[map.MethodID] = ReadMap(map);
        rundown.MethodDCStopVerbose += method =>
        {
            mapsByMethod.Remove(method.MethodID, out var map);
            Add(method, Read(method) with { Map = map ?? [] }, isLoad: false);
        };
        rundown.LoaderModuleDCStop += AddModule;
        rundown.RuntimeStart += runtime => MajorVersion = runtime.VMMajorVersion;
    }

    private void ListenToPrecompiled(ClrTraceEventParser runtime)
    {
        // A method's details come just before its entry point, on the same thread.
        Dictionary<int, (int Token, long Module)> detailsByThread = [];
        runtime.MethodMethodDetails +=
            details => detailsByThread[details.ThreadID] = (details.MethodToken, details.LoaderModuleID);
        runtime.MethodR2RGetEntryPoint += entry =>
        {
            if (entry.EntryPoint != 0 && detailsByThread.Remove(entry.ThreadID, out var details))
            {
                var start = (ulong)entry.EntryPoint;
                var method = new CompiledMethod(
                    start, MaxPrecompiledBytes, entry.MethodNamespace, entry.MethodName, details.Token, details.Module);
                _methods.TryAdd(start, method);
            }
        };
    }

    private void ListenToJit(ClrTraceEventParser jit)
    {
        // Names are not unique: every factory of the DI container is ResolveService. But a thread reports what it
        // inlines, then the body that it has compiled, and then that body's map.
        Dictionary<int, List<Inlinee>> inlineesByThread = [];
        Dictionary<int, ulong> lastBodyByThread = [];
        jit.MethodJittingStarted += method => inlineesByThread[method.ThreadID] = [];
        jit.MethodInliningSucceeded += call =>
        {
            if (!Ownership.IsFramework(call.InlineeNamespace))
            {
                var inlinee = new Inlinee(call.InlineeNamespace, call.InlineeName);
                inlineesByThread.GetValueOrDefault(call.ThreadID)?.Add(inlinee);
            }
        };
        jit.MethodLoadVerbose += method =>
        {
            inlineesByThread.Remove(method.ThreadID, out var inlinees);
            Add(method, Read(method) with { Inlinees = inlinees ?? [] }, isLoad: true);
            lastBodyByThread[method.ThreadID] = method.MethodStartAddress;
        };
        jit.MethodILToNativeMap += map =>
        {
            if (lastBodyByThread.Remove(map.ThreadID, out var start) && _methods.TryGetValue(start, out var body))
            {
                _methods[start] = body with { Map = ReadMap(map) };
            }
        };
        jit.MethodUnloadVerbose += method => Add(method, Read(method), isLoad: false, isUnload: true);
    }

    private void Add(MethodLoadUnloadVerboseTraceData data, CompiledMethod method, bool isLoad, bool isUnload = false)
    {
        if (data.IsDynamic)
        {
            Add(new Sighting(method, data.Moment(), isLoad) { IsUnload = isUnload });
            return;
        }

        // A method that is compiled during the rundown comes twice, and only its load knows the inlinees.
        _methods.AddOrUpdate(
            method.Start,
            method,
            (_, known) => isLoad ? method with { Map = known.Map } : method with { Inlinees = known.Inlinees });
    }

    private static CompiledMethod Read(MethodLoadUnloadVerboseTraceData method) =>
        new(
            method.MethodStartAddress,
            method.MethodSize,
            method.MethodNamespace,
            method.MethodName,
            method.MethodToken,
            method.ModuleID);

    private static IlMapping[] ReadMap(MethodILToNativeMapTraceData map) =>
        Enumerable.Range(0, map.CountOfMapEntries)
            .Select(entry => new IlMapping(map.NativeOffset(entry), map.ILOffset(entry)))
            .ToArray();

    [GeneratedRegex(@"Microsoft\.NETCore\.App[\\/](?<version>[^\\/]+)[\\/]")]
    private static partial Regex RuntimeFolder();
}
