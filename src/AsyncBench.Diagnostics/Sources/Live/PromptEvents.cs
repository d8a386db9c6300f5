using System.Runtime.CompilerServices;
using Microsoft.Diagnostics.Tracing;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>
/// A trace's stream that has the events so far passed on whenever it falls silent. To sort them, TraceEvent holds most
/// back until later ones come, which would make each reading a second late, and could hide a deadlock for good.
/// </summary>
internal sealed class PromptEvents : Stream
{
    private const string Cache =
        "Microsoft.Diagnostics.Tracing.EventPipe.EventCache, Microsoft.Diagnostics.Tracing.TraceEvent";

    /// <summary>The runtime writes a batch in far less, and the next one 100 ms later.</summary>
    private static readonly TimeSpan EndOfBatch = TimeSpan.FromMilliseconds(20);

    private readonly Stream _trace;
    private EventPipeEventSource? _events;

    private PromptEvents(Stream trace) => _trace = trace;

    public override bool CanRead => true;

    public override bool CanSeek => false;

    public override bool CanWrite => false;

    public override long Length => throw new NotSupportedException();

    public override long Position
    {
        get => throw new NotSupportedException();
        set => throw new NotSupportedException();
    }

    public static EventPipeEventSource Open(Stream trace)
    {
        var stream = new PromptEvents(trace);
        return stream._events = new EventPipeEventSource(stream);
    }

    public override int Read(byte[] buffer, int offset, int count)
    {
        var reading = _trace.ReadAsync(buffer, offset, count);
        if (Task.WaitAny([reading], EndOfBatch) < 0 && _events is not null && CacheOf(_events) is { } cache)
        {
            PassOn(cache);
        }

        return reading.GetAwaiter().GetResult();
    }

    public override void Flush() => throw new NotSupportedException();

    public override long Seek(long offset, SeekOrigin origin) => throw new NotSupportedException();

    public override void SetLength(long value) => throw new NotSupportedException();

    public override void Write(byte[] buffer, int offset, int count) => throw new NotSupportedException();

    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "get_EventCache")]
    [return: UnsafeAccessorType(Cache)]
    private static extern object? CacheOf(EventPipeEventSource events);

    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "Flush")]
    private static extern void PassOn([UnsafeAccessorType(Cache)] object cache);
}
