using System.Diagnostics.Tracing;
using AsyncBench.Diagnostics.Sources.Events;
using AsyncBench.Diagnostics.Sources.Symbols;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Parsers;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>
/// Follows a process's methods and lock owners. A rundown at the start names the code so far, and events the rest, so
/// that the names are known however the process ends.
/// </summary>
internal sealed class RuntimeTrace : IDisposable
{
    private static readonly EventPipeProvider Provider =
        new(ClrTraceEventParser.ProviderName, EventLevel.Verbose, (long)(SymbolTable.Keywords | LockOwners.Keywords));

    private readonly OwnerIds _ownerIds;
    private bool _hasLostNames;

    /// <exception cref="EventPipeException">The process did not answer.</exception>
    public RuntimeTrace(Attachment process, CancellationToken cancellation)
    {
        _ownerIds = new OwnerIds(process.Info.MajorVersion);
        LockOwners = new LockOwners(_ownerIds);
        Trace = OpenTrace.Start(process, [Provider], Listen, cancellation);
    }

    public OpenTrace Trace { get; }

    public SymbolTable Symbols { get; } = new();

    public LockOwners LockOwners { get; }

    public bool HasLostEvents => Trace.HasLostEvents || _hasLostNames;

    /// <summary>Names the methods and threads from before the trace began.</summary>
    /// <exception cref="EventPipeException">The process did not answer.</exception>
    public void FetchNames(Attachment process, CancellationToken cancellation)
    {
        // .NET 8 refuses any keywords but the usual ones.
        var moreKeywords = _ownerIds.AreManaged ? OwnerIds.RundownKeywords : 0;
        _hasLostNames = EventPipe.ReadRundown(process.Client, moreKeywords, Listen, cancellation) > 0;
    }

    public void Dispose() => Trace.Dispose();

    private void Listen(TraceEventSource events)
    {
        Symbols.Listen(events);
        LockOwners.Listen(events);
    }
}
