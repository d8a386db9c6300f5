using System.Collections.Concurrent;
using AsyncBench.Diagnostics.Analysis;

namespace AsyncBench.Diagnostics.Tracing;

/// <summary>Turns addresses into frames with names, owners and lines.</summary>
internal sealed class FrameReader : IDisposable
{
    /// <summary>From .NET 11 on, the runtime has frames of its own below Main.</summary>
    private const int RootFrames = 4;

    private readonly Symbols _symbols;
    private readonly Func<string, string> _locate;
    private readonly Func<ulong, MethodBody?> _methodAt;
    private readonly Ownership _ownership;
    private readonly InlinedFrames _inlined;
    private readonly ConcurrentDictionary<string, AssemblyFile?> _files = [];
    private readonly ConcurrentDictionary<(ulong Address, Frame? Callee), List<Frame>> _frames = [];
    private readonly ConcurrentDictionary<ulong[], CallStack> _stacks = [];

    /// <param name="locate">Finds one of the process's files from here.</param>
    public FrameReader(Symbols symbols, IEnumerable<RawSnapshot> snapshots, Func<string, string> locate)
    {
        (_symbols, _locate, _methodAt) = (symbols, locate, symbols.Index());

        // The program's own assembly is the one with Main, at the root of the main thread.
        var main = snapshots
            .SelectMany(snapshot => snapshot.Sightings)
            .SelectMany(seen => seen.Stack.TakeLast(RootFrames).Select(_methodAt))
            .FirstOrDefault(root => Frame.IsMain(root?.Name));
        Program = main is null ? null : AssemblyName(PathOf(main));
        _ownership = new Ownership(Program, symbols.Modules.Values.Select(locate));
        _inlined = new InlinedFrames(
            symbols,
            symbols
                .Modules.Values.Where(path => !Ownership.IsFramework(AssemblyName(path)))
                .Select(Open)
                .OfType<AssemblyFile>()
        );
    }

    public string? Program { get; }

    public Snapshot Read(RawSnapshot snapshot) =>
        new(
            snapshot.At,
            [
                .. snapshot.Sightings.Select(seen => new Sighting(
                    seen.Thread,
                    _stacks.GetOrAdd(seen.Stack, Read),
                    seen.Weight,
                    seen.Facts
                )),
            ]
        );

    public void Dispose()
    {
        foreach (var file in _files.Values)
        {
            file?.Dispose();
        }
    }

    private CallStack Read(ulong[] addresses)
    {
        List<Frame> frames = [];
        foreach (var address in addresses)
        {
            var next = _frames.GetOrAdd((address, frames.LastOrDefault()), call => Read(call.Address, call.Callee));

            // Generated code that the framework calls is there to call the application. If that is not above it, it is
            // inside it.
            if (
                frames is [.., { IsGenerated: true }]
                && next[^1].Owner != Owner.Library
                && !frames.Exists(frame => frame.Owner == Owner.Application)
            )
            {
                frames.Insert(frames.Count - 1, Frame.Nameless);
            }

            frames.AddRange(next);
        }

        return new CallStack(frames);
    }

    /// <summary>The frame at an address, after those that were inlined into it on the way to the callee.</summary>
    private List<Frame> Read(ulong address, Frame? callee)
    {
        if (_methodAt(address) is not { } method)
        {
            return [Frame.Unknown];
        }

        var offset = method.IlOffsetAt(address);
        var frame = Describe(method.Type, method.Name, PathOf(method));
        var file = frame.Owner >= Owner.Library ? Open(PathOf(method)) : null;
        var calls = file?.Calls(method.Token).Where(call => !(call.Offset < offset)).Select(call => call.Id) ?? [];
        var (inlined, isProven) = _inlined.Between(frame, calls, callee);
        return
        [
            .. inlined.Select(inner => Restore(inner) with { CallsNext = isProven }),
            (file is null ? frame : Locate(frame, file, method.Token, offset)) with
            {
                CallsNext = isProven,
            },
        ];
    }

    private Frame Restore(FileMethod method)
    {
        var (type, name) = method.File.NameOf(method.Token);
        return Locate(Describe(type, name, method.File.Path), method.File, method.Token, offset: null) with
        {
            IsRestored = true,
        };
    }

    private Frame Describe(string type, string name, string path) =>
        new(type, name, AssemblyName(path), _ownership.Of(AssemblyName(path), type));

    private static Frame Locate(Frame frame, AssemblyFile file, int token, int? offset) =>
        frame with
        {
            Source = file.Source(token, offset),
            IsInsideLock = file.IsInsideLock(token, offset),
        };

    private AssemblyFile? Open(string path) => _files.GetOrAdd(path, _ => AssemblyFile.Open(_locate(path)));

    private string PathOf(MethodBody method) => _symbols.Modules.GetValueOrDefault(method.Module, "");

    // The process may run on another system than this one, and a module in a single-file build has a name but no path.
    private static string AssemblyName(string path) =>
        path.Split('/', '\\')[^1] is var file && file.EndsWith(".dll", StringComparison.OrdinalIgnoreCase)
            ? file[..^4]
            : file;
}
