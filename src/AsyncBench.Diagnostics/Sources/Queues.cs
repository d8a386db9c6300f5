using System.Collections.Concurrent;

namespace AsyncBench.Diagnostics.Sources;

internal static class Queues
{
    /// <summary>For a queue that only one thread takes from.</summary>
    public static void DropWhile<T>(this ConcurrentQueue<T> queue, Func<T, bool> isOld)
    {
        while (queue.TryPeek(out var oldest) && isOld(oldest))
        {
            queue.TryDequeue(out _);
        }
    }
}
