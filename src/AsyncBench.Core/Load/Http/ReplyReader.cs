using System.Runtime.CompilerServices;

namespace AsyncBench.Core.Load.Http;

/// <summary>A worker's read buffer, and the parser that is fed from it.</summary>
/// <param name="workers">The number of workers that share the memory for buffers.</param>
internal sealed class ReplyReader(Request request, int workers)
{
    /// <summary>
    /// A worker that never has to wait would keep its thread, and hold up the other workers' replies.
    /// </summary>
    private const int MaxReadsWithoutWaiting = 64;

    /// <summary>The memory for all workers' buffers together, when replies are large.</summary>
    private const int BufferBudget = 32 * 1024 * 1024;

    private readonly int _maxBufferSize = Math.Clamp(BufferBudget / workers, 4 * 1024, 256 * 1024);
    private byte[] _buffer = new byte[1024];
    private int _readsWithoutWaiting;

    public ReplyParser Reply { get; } = new(toHead: request.Method == "HEAD");

    /// <returns>The number of bytes, for <see cref="Parse"/>.</returns>
    public ValueTask<int> ReadAsync(Stream stream)
    {
        var read = stream.ReadAsync(_buffer);
        _readsWithoutWaiting = read.IsCompleted ? _readsWithoutWaiting + 1 : 0;
        return _readsWithoutWaiting > MaxReadsWithoutWaiting ? YieldThreadAsync(read) : read;
    }

    /// <returns>Whether the reply has ended.</returns>
    public bool Parse(int received)
    {
        if (received == 0)
        {
            if (!Reply.EndsAtClose)
            {
                throw new EndOfStreamException();
            }

            return true;
        }

        var hasEnded = Reply.Read(_buffer.AsSpan(0, received));

        // A larger buffer takes fewer system calls for a large reply.
        if (received == _buffer.Length && received < _maxBufferSize)
        {
            _buffer = new byte[Math.Min(received * 4, _maxBufferSize)];
        }

        return hasEnded;
    }

    [AsyncMethodBuilder(typeof(PoolingAsyncValueTaskMethodBuilder<>))]
    private async ValueTask<int> YieldThreadAsync(ValueTask<int> read)
    {
        _readsWithoutWaiting = 0;
        await Task.Yield();
        return await read;
    }
}
