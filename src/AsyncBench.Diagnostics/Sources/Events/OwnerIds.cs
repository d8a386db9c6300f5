using System.Collections.Concurrent;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Parsers;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

namespace AsyncBench.Diagnostics.Sources.Events;

/// <summary>
/// Which thread a contention event means by a lock's owner. Up to .NET 10 it gives the system's id, as every other
/// event does. From .NET 11 on it gives the managed id, which in a container may well be another thread's system id.
/// </summary>
internal sealed class OwnerIds(int? runtimeMajorVersion)
{
    /// <summary>For each new thread's ids.</summary>
    public const ClrTraceEventParser.Keywords Keywords = ClrTraceEventParser.Keywords.AppDomainResourceManagement;

    /// <summary>For those of the threads so far, in a rundown.</summary>
    public const long RundownKeywords = 0x10000;

    private readonly ConcurrentDictionary<int, int> _systemIdByManagedId = new();

    public bool AreManaged => runtimeMajorVersion >= 11;

    public void Listen(TraceEventSource events)
    {
        events.Clr.AppDomainResourceManagementThreadCreated += Add;
        new ClrRundownTraceEventParser(events).LoaderThreadDCStop += Add;

        void Add(ThreadCreatedTraceData thread) => Note(thread.ManagedThreadIndex, thread.OSThreadID);
    }

    /// <summary>0 where it is not known.</summary>
    public int SystemIdOf(int owner) => AreManaged ? _systemIdByManagedId.GetValueOrDefault(owner) : owner;

    internal void Note(int managedId, int systemId) => _systemIdByManagedId[managedId] = systemId;
}
