using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Sources.Symbols;

/// <summary>Turns stacks of addresses into frames with names, owners and lines.</summary>
internal sealed class FrameReader : IDisposable
{
    /// <summary>Main is within this many frames of the root. From .NET 11 on, it is not the root itself.</summary>
    private const int RootFrames = 4;

    /// <summary>An event that managed code raises has these at the top of its stack.</summary>
    private const string EventWriters = "System.Diagnostics.Tracing.NativeRuntimeEventSource";

    private readonly SymbolTable _symbols;
    private readonly AddressMap _addresses;
    private readonly AssemblyFiles _files;
    private readonly Ownership _ownership;
    private readonly InlinedFrames _inlined;
    private readonly Dictionary<(ulong Address, CompiledMethod Method, Frame? Callee), List<Frame>> _frames = [];
    private readonly Dictionary<Frame, List<string>> _callsOnLine = [];
    private readonly Dictionary<List<Frame>, CallStack> _stacks = new(new SequenceComparer<Frame>());
    private readonly Dictionary<(ulong[] Addresses, int Loads), CallStack> _stacksByAddresses = [];

    /// <param name="program">The name of the assembly with Main, where the process gave it.</param>
    /// <param name="stacks">All that will be read, in which to find that assembly otherwise.</param>
    /// <param name="own">The patterns of <c>--own</c>.</param>
    public FrameReader(
        SymbolTable symbols,
        string? program,
        IEnumerable<ulong[]> stacks,
        ProcessFiles processFiles,
        IReadOnlyList<string> own)
    {
        _symbols = symbols;
        _addresses = symbols.MapAddresses();
        _files = new AssemblyFiles(symbols, processFiles);
        _inlined = new InlinedFrames(_files);

        var main = stacks
            .SelectMany(stack => stack.TakeLast(RootFrames))
            .Select(address => _addresses.MethodAt(address, TimeSpan.Zero))
            .FirstOrDefault(method => method is not null && MethodNames.IsMain(method.Name));
        Program = program ?? (main is null ? null : AssemblyFiles.NameOf(PathOf(main)));
        var projects = symbols.Modules.Values.SelectMany(path => DepsFile.ProjectAssemblies(path, processFiles));
        _ownership = new Ownership(Program, projects, own) { IsTestProject = _files.IsTestProject };
    }

    /// <summary>The name of the assembly with Main.</summary>
    public string? Program { get; }

    public bool HasApplicationCode =>
        _symbols.Modules.Values.Any(path => _ownership.Of(AssemblyFiles.NameOf(path), type: "") == Owner.Application);

    /// <param name="addresses">From the leaf outwards.</param>
    /// <param name="time">When the stack was taken, on the <c>Clock</c>.</param>
    public CallStack Read(ulong[] addresses, TimeSpan time)
    {
        var key = (addresses, _addresses.LoadsBefore(time));
        if (!_stacksByAddresses.TryGetValue(key, out var stack))
        {
            stack = ReadFrames(addresses, time);
            _stacksByAddresses[key] = stack;
        }

        return stack;
    }

    /// <summary>For a stack whose event proves that call, which hot code inlines.</summary>
    public CallStack WithMonitorWait(CallStack stack)
    {
        if (stack.Wait.Proof == WaitProof.Certain)
        {
            return stack;
        }

        List<Frame> frames = [Frame.OfRuntime("System.Threading.Monitor.Wait"), .. stack.Frames];
        return _stacks.TryGetValue(frames, out var known) ? known : _stacks[frames] = new CallStack(frames);
    }

    public void Dispose() => _files.Dispose();

    private CallStack ReadFrames(ulong[] addresses, TimeSpan time)
    {
        List<Frame> frames = [];
        CompiledMethod? calledMethod = null;
        foreach (var address in addresses)
        {
            var method = _addresses.MethodAt(address, time);
            if (frames.Count == 0 && method?.Type.StartsWith(EventWriters, StringComparison.Ordinal) == true)
            {
                continue;
            }

            var next = method is null ? [Frame.Unknown] : FramesAt(address, method, frames.LastOrDefault());
            if (calledMethod is not null && MissingFrames.HasLostItsHandler(frames, caller: next[^1]))
            {
                frames.Insert(
                    frames.Count - 1, HandlerIn(calledMethod, callee: frames.ElementAtOrDefault(frames.Count - 2)));
            }

            frames.AddRange(next);
            calledMethod = method;
        }

        if (!_stacks.TryGetValue(frames, out var stack))
        {
            stack = new CallStack(WithAsyncForm(frames));
            _stacks[frames] = stack;
        }

        return stack;
    }

    /// <summary>Without a chain of calls to show which, it has a name only if one method was inlined.</summary>
    private Frame HandlerIn(CompiledMethod expression, Frame? callee)
    {
        if (expression.Inlinees is not [var only])
        {
            return Frame.Nameless;
        }

        return _files.Find(only.Id).ToList() is [var method]
            ? Restore(method, callee)
            : Frame.Restored(only.Type, only.Name);
    }

    private List<Frame> WithAsyncForm(List<Frame> frames)
    {
        var index = frames.FindIndex(frame => frame.Owner == Owner.Application);
        if (index <= 0)
        {
            return frames;
        }

        var asyncForm = AsyncForms.Find(frames[..index], _callsOnLine.GetValueOrDefault(frames[index]) ?? [], _files);
        return [.. frames[..index], frames[index] with { AsyncForm = asyncForm }, .. frames[(index + 1)..]];
    }

    /// <summary>The frame at an address, after those that were inlined into it on the way to the callee.</summary>
    private List<Frame> FramesAt(ulong address, CompiledMethod method, Frame? callee)
    {
        if (_frames.TryGetValue((address, method, callee), out var known))
        {
            return known;
        }

        var path = PathOf(method);
        var frame = Describe(method.Type, method.Name, path);
        var file = frame.Owner is Owner.Library or Owner.Application ? _files.Open(path) : null;
        IEnumerable<string> calls = [];
        List<string> onLine = [];
        if (file is not null)
        {
            var offset = method.IlOffsetAt(address) ?? OffsetOfOnlyCall(new FileMethod(file, method.Token), callee);
            frame = WithPlace(frame, file, method.Token, offset);
            calls = file.Calls(method.Token).Where(call => call.Offset >= (offset ?? 0)).Select(call => call.TargetId);
            onLine = offset is null ? [] : file.CallsOnLine(method.Token, offset.Value);
        }

        // The JIT's own record adds what no IL shows: the calls of generated code, and virtual calls that it guessed.
        calls = calls.Concat(method.Inlinees.Select(inlinee => inlinee.Id));
        var inlined = callee is null ? null : _inlined.Between(frame, calls, callee);
        List<Frame> frames = [];
        foreach (var each in inlined ?? [])
        {
            frames.Add(Restore(each, frames.LastOrDefault() ?? callee));
        }

        frames.Add(frame);
        frames = frames.ConvertAll(each => each with { CallsNext = inlined is not null });
        _callsOnLine[frames[^1]] = onLine;
        if (inlined is null && MissingFrames.CalleeOf(onLine, calls, callee) is { } missing)
        {
            frames.Insert(0, missing);
        }

        _frames[(address, method, callee)] = frames;
        return frames;
    }

    /// <summary>Where no map gives a frame's place, its one call to the frame above does.</summary>
    private static int? OffsetOfOnlyCall(FileMethod method, Frame? callee)
    {
        var calls = callee is null
            ? []
            : method.File.Calls(method.Token).FindAll(call => InlinedFrames.IsCallTo(callee, call.TargetId));
        return calls is [var only] ? only.Offset : null;
    }

    private Frame Restore(FileMethod method, Frame? callee)
    {
        var (type, name) = method.File.NameOf(method.Token);
        var frame = Describe(type, name, method.File.Path) with { IsRestored = true };
        return WithPlace(frame, method.File, method.Token, OffsetOfOnlyCall(method, callee));
    }

    private Frame Describe(string type, string name, string path)
    {
        var assembly = AssemblyFiles.NameOf(path);
        return new Frame(type, name, assembly, _ownership.Of(assembly, type));
    }

    /// <summary>What a tool generated into the application, such as a gRPC client, is not the user's to fix.</summary>
    private static Frame WithPlace(Frame frame, AssemblyFile file, int token, int? offset) =>
        frame with
        {
            Owner = file.IsGeneratedCode(token) ? Owner.Library : frame.Owner,
            Line = file.Source(token, offset),
            IsInsideLock = file.IsInsideLock(token, offset),
        };

    private string PathOf(CompiledMethod method) => _symbols.Modules.GetValueOrDefault(method.Module, "");
}
