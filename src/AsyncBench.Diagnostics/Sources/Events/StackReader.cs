using System.Collections.Concurrent;
using System.Reflection;
using System.Runtime.InteropServices;
using Microsoft.Diagnostics.Tracing;

namespace AsyncBench.Diagnostics.Sources.Events;

/// <summary>
/// Reads the stacks of one process's events, as addresses from the leaf outwards. Each is kept once, however many
/// threads and traces have it.
/// </summary>
/// <remarks>
/// TraceEvent gives stacks only through a TraceLog, and making one for each burst took more CPU than the burst.
/// So they are read from the event's record, which has the layout of Windows' EVENT_RECORD on every system.
/// </remarks>
internal sealed unsafe class StackReader
{
    private const ushort StackOf32Bits = 5;
    private const ushort StackOf64Bits = 6;

    private static readonly FieldInfo RecordField =
        typeof(TraceEvent).GetField("eventRecord", BindingFlags.Instance | BindingFlags.NonPublic)!;

    private readonly ConcurrentDictionary<ulong[], ulong[]> _known = new(new SequenceComparer<ulong>());

    /// <summary>Null for an event without one. Call it while the event is handled.</summary>
    public ulong[]? StackOf(TraceEvent data)
    {
        var record = (EventRecord*)Pointer.Unbox(RecordField.GetValue(data)!);
        foreach (var item in new ReadOnlySpan<ExtendedItem>(record->Items, record->ItemCount))
        {
            switch (item.Type)
            {
                case StackOf64Bits:
                    return Keep(item.Addresses<ulong>());
                case StackOf32Bits:
                    return Keep(Array.ConvertAll(item.Addresses<uint>(), address => (ulong)address));
            }
        }

        return null;
    }

    public void Forget() => _known.Clear();

    private ulong[] Keep(ulong[] stack) => _known.GetOrAdd(stack, stack);

    [StructLayout(LayoutKind.Explicit)]
    private readonly struct EventRecord
    {
        [FieldOffset(84)]
        public readonly ushort ItemCount;

        [FieldOffset(88)]
        public readonly ExtendedItem* Items;
    }

    [StructLayout(LayoutKind.Explicit, Size = 16)]
    private readonly struct ExtendedItem
    {
        [FieldOffset(2)]
        public readonly ushort Type;

        [FieldOffset(6)]
        private readonly ushort _size;

        [FieldOffset(8)]
        private readonly byte* _data;

        /// <summary>A stack begins with an id of 8 bytes.</summary>
        public T[] Addresses<T>()
            where T : struct =>
            MemoryMarshal.Cast<byte, T>(new ReadOnlySpan<byte>(_data, _size)[8..]).ToArray();
    }
}
