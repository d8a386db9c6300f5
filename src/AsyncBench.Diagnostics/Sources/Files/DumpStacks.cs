using AsyncBench.Diagnostics.Sources.Symbols;
using Microsoft.Diagnostics.Runtime;

namespace AsyncBench.Diagnostics.Sources.Files;

/// <summary>
/// Gives each place on a dump's stacks an address of its own in a <see cref="SymbolTable"/>, so that its frames are
/// read as a trace's are.
/// </summary>
internal sealed class DumpStacks
{
    /// <summary>More is a recursion without end, or a damaged stack.</summary>
    private const int MaxFrames = 1000;
    private const ulong Spacing = 16;

    private readonly Dictionary<(ulong Method, ulong Address), ulong> _places = [];
    private readonly Dictionary<ulong[], ulong[]> _stacks = new(new SequenceComparer<ulong>());

    public DumpStacks(ClrRuntime runtime)
    {
        foreach (var module in runtime.EnumerateModules().Where(module => module.Name is not null))
        {
            Symbols.AddModule((long)module.Address, module.Name!, module.IsDynamic ? null : module.Pdb?.Guid);
        }
    }

    public SymbolTable Symbols { get; } = new();

    /// <summary>Equal stacks are one and the same array.</summary>
    public ulong[] Read(ClrThread thread)
    {
        List<ulong> places = [];
        foreach (var frame in thread.EnumerateStackTrace(includeContext: false, MaxFrames))
        {
            // A call to native code has the runtime's own frames too, which say no more than that.
            var isNativeCall = frame.FrameName == "InlinedCallFrame";
            var place = isNativeCall ? PlaceOf(null, 0) : PlaceOf(frame.Method, frame.InstructionPointer);
            if ((isNativeCall && places.Count == 0) || (!isNativeCall && frame.Method is not null))
            {
                places.Add(place);
            }
        }

        ulong[] stack = [.. places];
        _stacks.TryAdd(stack, stack);
        return _stacks[stack];
    }

    /// <summary>Negative where it is not known. ClrMD has only the map of a method's latest body.</summary>
    private static int IlOffsetOf(ClrMethod? method, ulong address)
    {
        var ranges = method?.ILOffsetMap.Where(range => range.StartAddress <= address && address <= range.EndAddress);
        return ranges?.Select(range => (int?)range.ILOffset).LastOrDefault() ?? -1;
    }

    private ulong PlaceOf(ClrMethod? method, ulong address)
    {
        var key = (method?.MethodDesc ?? 0, address);
        if (!_places.TryGetValue(key, out var place))
        {
            var start = Spacing * (ulong)(_places.Count + 1);
            var name = WrittenFrame.Parse(assembly: null, method?.Signature ?? "", line: null)
                ?? WrittenFrame.NativeCall;
            var module = (long)(method?.Type?.Module?.Address ?? 0);
            var compiled =
                new CompiledMethod(start, Size: 2, name.Type, name.Method, method?.MetadataToken ?? 0, module);

            // The address is where the call returns to.
            Symbols.Add(compiled with { Map = [new IlMapping(Native: 0, IlOffsetOf(method, address - 1))] });
            place = start + 1;
            _places[key] = place;
        }

        return place;
    }
}
