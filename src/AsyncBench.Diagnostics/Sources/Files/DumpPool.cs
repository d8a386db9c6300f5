using AsyncBench.Diagnostics.Recordings;
using Microsoft.Diagnostics.Runtime;

namespace AsyncBench.Diagnostics.Sources.Files;

/// <summary>Counts the pool's threads and its queued work in a dump's heap. It reads no work item.</summary>
internal static class DumpPool
{
    /// <summary>A damaged queue could go round in a circle.</summary>
    private const int MaxSegments = 1000;
    private const string SharedQueue = "System.Collections.Concurrent.ConcurrentQueue<";

    /// <summary>The field's name depends on the runtime's version.</summary>
    private static readonly string[] LocalQueueFields = ["s_queues", "_queues"];

    /// <summary>
    /// Null for a mini dump, and for a runtime whose queue is laid out otherwise, as .NET Framework's is.
    /// </summary>
    public static PoolReading? Read(ClrRuntime runtime)
    {
        var queue = Static(runtime, "System.Threading.ThreadPool", "s_workQueue");
        if (!queue.IsValid || runtime.ThreadPool is not { } pool)
        {
            return null;
        }

        var fields = queue.Type!.Fields.Where(field => field.IsObjectReference)
            .Select(field => field.ReadObject(queue, false));
        var shared = fields.Where(field => field.IsValid)
            .SelectMany(field => field.IsArray ? Elements(field) : [field])
            .Sum(LengthOfSharedQueue);
        const string LocalQueues = "System.Threading.ThreadPoolWorkQueue+WorkStealingQueueList";
        var locals = LocalQueueFields.SelectMany(name => Elements(Static(runtime, LocalQueues, name)));
        var threads = pool.ActiveWorkerThreads + pool.IdleWorkerThreads + pool.WindowsThreadPoolThreadCount;
        return new PoolReading(TimeSpan.Zero, threads, shared + locals.Sum(LengthOfLocalQueue));
    }

    private static ClrObject Static(ClrRuntime runtime, string type, string name) =>
        runtime.BaseClassLibrary.GetTypeByName(type)?.GetStaticFieldByName(name)?.ReadObject(runtime.AppDomains[0])
            ?? default;

    private static IEnumerable<ClrObject> Elements(ClrObject array) =>
        array.IsValid && array.IsArray && array.Type!.ComponentType?.IsObjectReference != false
            ? array.EnumerateReferences(carefully: true, considerDependantHandles: false)
            : [];

    private static long LengthOfLocalQueue(ClrObject queue) =>
        Math.Max(0, queue.ReadField<int>("m_tailIndex") - queue.ReadField<int>("m_headIndex"));

    /// <summary>As <c>ConcurrentQueue</c> counts: a full segment's tail is moved on by twice its length.</summary>
    private static long LengthOfSharedQueue(ClrObject queue)
    {
        if (queue.Type?.Name?.StartsWith(SharedQueue, StringComparison.Ordinal) != true)
        {
            return 0;
        }

        var length = 0L;
        var segment = queue.ReadObjectField("_head");
        for (var count = 0; count < MaxSegments && segment.IsValid; count++)
        {
            var ends = segment.ReadValueTypeField("_headAndTail");
            var frozenOffset = segment.ReadField<bool>("_frozenForEnqueues")
                ? 2 * (segment.ReadField<int>("_slotsMask") + 1)
                : 0;
            length += Math.Max(0, ends.ReadField<int>("Tail") - frozenOffset - ends.ReadField<int>("Head"));
            segment = segment.ReadObjectField("_nextSegment");
        }

        return length;
    }
}
