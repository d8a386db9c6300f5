using System.Collections.Immutable;
using System.Runtime.InteropServices;
using AsyncBench.Common;
using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Sources.Symbols;
using Microsoft.Diagnostics.Runtime;

namespace AsyncBench.Diagnostics.Sources.Files;

/// <summary>
/// Reads a dump's stacks, lock owners and pool. Nothing of its heap goes into the recording but counts.
/// </summary>
internal static class DumpFile
{
    /// <summary>
    /// Finding a thread's lock takes a walk of its stack's objects. A few threads at each place show its holder.
    /// </summary>
    private const int MaxLockWaitersPerStack = 20;
    private const long CacheBytes = 64 << 20;

    private const string Elsewhere = "Where the dump was taken, run this and diagnose its text: "
        + "dotnet-dump analyze DUMP -c \"clrstack -all\" -c exit > stacks.txt";

    /// <param name="own">The patterns of <c>--own</c>.</param>
    public static Recording Read(string path, IReadOnlyList<string> own)
    {
        try
        {
            var cache =
                new CacheOptions { MaxDumpCacheSize = CacheBytes, CacheStackTraces = false, CacheStackRoots = false };
            using var dump =
                DataTarget.LoadDump(path, new DataTargetOptions { FileLocator = new NoFiles(), CacheOptions = cache });
            using var runtime = OpenRuntime(dump, path);
            var recording = Record(runtime, own);
            return recording.Snapshots[0].Threads.Count > 0
                ? recording
                : throw Damaged(path, "it has no thread's stack");
        }
        catch (Exception fault) when (fault is not UserException)
        {
            // ClrMD throws many kinds of exception for a dump that is damaged.
            throw Damaged(path, fault.GetType().Name);
        }
    }

    private static UserException Damaged(string path, string reason) =>
        UserException.BadInput(
            $"{path} is cut short or damaged, or is no dump of a process ({reason}). {Elsewhere}");

    private static ClrRuntime OpenRuntime(DataTarget dump, string path)
    {
        var reader = dump.DataReader;
        if (!RuntimeInformation.IsOSPlatform(reader.TargetPlatform)
            || reader.Architecture != RuntimeInformation.ProcessArchitecture)
        {
            throw UserException.CouldNotMeasure(
                $"{path} is from {reader.TargetPlatform} on {reader.Architecture}, and can be read only on such a "
                    + $"machine. {Elsewhere}");
        }

        var runtime = dump.ClrVersions.FirstOrDefault() ?? throw Damaged(path, "it has no .NET runtime");
        var dac = InstalledRuntimes.FindDac(runtime) ?? throw UserException.CouldNotMeasure(
            $"{path} needs the very build of the runtime that it was taken from, {NameOf(runtime)}, which is not "
                + $"installed here or under DOTNET_ROOT. {Elsewhere}");

        // The build is known to match. ClrMD would compare versions, which it cannot read from a Linux dump.
        return runtime.CreateRuntime(dac, ignoreMismatch: true);
    }

    private static string NameOf(ClrInfo runtime)
    {
        var product = runtime.Flavor == ClrFlavor.Desktop ? ".NET Framework" : ".NET";
        var version = SymbolTable.VersionIn(runtime.ModuleInfo.FileName)
            ?? (runtime.Version.Major > 0 ? $"{runtime.Version}" : null);
        var id = runtime.BuildId.IsDefaultOrEmpty
            ? null
            : $"(build id {Convert.ToHexStringLower(runtime.BuildId.AsSpan())})";
        return string.Join(' ', new[] { product, version, id }.OfType<string>());
    }

    private static Recording Record(ClrRuntime runtime, IReadOnlyList<string> own)
    {
        var stacks = new DumpStacks(runtime);
        var threads = runtime.Threads
            .Where(thread => thread.IsAlive)
            .Select(thread => (Thread: thread, Addresses: stacks.Read(thread)))
            .Where(thread => thread.Addresses.Length > 0)
            .ToLookup(thread => thread.Addresses, thread => thread.Thread);
        using var frames = new FrameReader(
            stacks.Symbols, program: null, threads.Select(same => same.Key), ProcessFiles.OnThisMachine, own);
        var locks = IfInDump(() => new DumpLocks(runtime));
        var id = Math.Max(0, runtime.DataTarget.DataReader.ProcessId);
        var process = new WatchedProcess(id, frames.Program, stacks.Symbols.RuntimeName(), Cores: null, CpuQuota: null);
        return new Recording(process)
        {
            Snapshots = [new Snapshot(TimeSpan.Zero, [.. threads.SelectMany(ToThreads)])],
            Readings = IfInDump(() => DumpPool.Read(runtime)) is { } reading ? [reading] : [],
            IsOfSingleMoments = true,
        };

        IEnumerable<ThreadStack> ToThreads(IGrouping<ulong[], ClrThread> same)
        {
            var stack = frames.Read(same.Key, TimeSpan.Zero);
            var isAtLock = stack.Wait.Kind is WaitKind.MonitorEnter or WaitKind.Lock or WaitKind.Lazy;
            foreach (var (index, thread) in same.Index())
            {
                var looksForOwner = isAtLock && index < MaxLockWaitersPerStack;
                yield return new ThreadStack((int)thread.OSThreadId, stack, Weight: 1, Facts: default)
                {
                    LockOwnerId = looksForOwner ? IfInDump(() => locks?.OwnerFor(thread)) : null,
                };
            }
        }
    }

    /// <summary>A mini dump has stacks alone, and ClrMD finds that out only as it reads.</summary>
    private static T? IfInDump<T>(Func<T?> read)
    {
        try
        {
            return read();
        }
        catch (Exception fault) when (fault is ClrDiagnosticsException or InvalidDataException or ArgumentException
            or InvalidOperationException or IOException or NullReferenceException)
        {
            return default;
        }
    }

    /// <summary>By default ClrMD would download a runtime's files.</summary>
    private sealed class NoFiles : IFileLocator
    {
        public string? FindPEImage(string fileName, int buildTimeStamp, int imageSize, bool checkProperties) => null;

        public string? FindPEImage(
            string fileName,
            SymbolProperties archivedUnder,
            ImmutableArray<byte> buildIdOrUUID,
            OSPlatform originalPlatform,
            bool checkProperties) => null;
    }
}
