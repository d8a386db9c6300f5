using Microsoft.Diagnostics.Runtime;

namespace AsyncBench.Diagnostics.Sources.Files;

/// <summary>
/// Who owns the lock that a thread of a dump waits for. The runtime's table has each lock's owner, and the waiting
/// thread's stack has the lock.
/// </summary>
internal sealed class DumpLocks(ClrRuntime runtime)
{
    private const string LockType = "System.Threading.Lock";

    private readonly Dictionary<ulong, ClrThread> _byAddress = runtime.Threads
        .DistinctBy(thread => thread.Address)
        .ToDictionary(thread => thread.Address);
    private readonly Dictionary<ulong, ulong> _ownerByMonitor = runtime.Heap.EnumerateSyncBlocks()
        .Where(block => block.IsMonitorHeld)
        .DistinctBy(block => block.Object)
        .ToDictionary(block => block.Object, block => block.HoldingThreadAddress);

    /// <summary>The system's id of the owner of the lock that is nearest to the top of the waiter's stack.</summary>
    public int? OwnerFor(ClrThread waiter)
    {
        var owners = waiter.EnumerateStackRoots()
            .GroupBy(root => root.StackFrame?.StackPointer)
            .Select(frame => frame.Select(root => OwnerOf(root.Object)).Except([null, waiter]).ToList())
            .FirstOrDefault(inFrame => inFrame.Count > 0);
        return owners is [var only] ? (int?)only?.OSThreadId : null;
    }

    private ClrThread? OwnerOf(ClrObject candidate)
    {
        if (_ownerByMonitor.TryGetValue(candidate.Address, out var address))
        {
            return _byAddress.GetValueOrDefault(address);
        }

        if (candidate.Type?.Name != LockType || candidate.Type.GetFieldByName("_owningThreadId") is not { } field)
        {
            return null;
        }

        // Up to .NET 10 it is a uint with the system's id, and from then on an int with the managed one.
        var id = field.Read<int>(candidate, interior: false);
        var isManagedId = field.ElementType == ClrElementType.Int32;
        return runtime.Threads.FirstOrDefault(
            thread => id != 0 && id == (isManagedId ? thread.ManagedThreadId : (int)thread.OSThreadId));
    }
}
