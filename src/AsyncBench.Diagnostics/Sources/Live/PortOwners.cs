using System.Buffers.Binary;
using System.Net.Sockets;
using System.Runtime.InteropServices;
using AsyncBench.Common.Probing;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>Which process listens on a TCP port. Linux and Windows tell.</summary>
internal static partial class PortOwners
{
    private const int ListenersWithProcessIds = 3;

    /// <summary>Room for 18,000 listeners.</summary>
    private const int TableBytes = 1 << 20;

    public static bool Listens(int id, int port)
    {
        if (!OperatingSystem.IsWindows())
        {
            return OnLinux(id, port);
        }

        AddressFamily[] families = [AddressFamily.InterNetwork, AddressFamily.InterNetworkV6];
        return families.Any(family => InWindowsTable(ReadWindowsTable(family), family).Contains((id, port)));
    }

    /// <summary>Reads a MIB_TCPTABLE_OWNER_PID, or its IPv6 form: a count, and rows that end in a process id.</summary>
    public static IEnumerable<(int Id, int Port)> InWindowsTable(byte[] table, AddressFamily family)
    {
        var (rowBytes, portAt) = family == AddressFamily.InterNetwork ? (24, 8) : (56, 20);
        var rows = table.Skip(sizeof(int)).Chunk(rowBytes).Take(BitConverter.ToInt32(table));
        return rows.Select(row => (
            BitConverter.ToInt32(row.AsSpan(^sizeof(int))),
            (int)BinaryPrimitives.ReadUInt16BigEndian(row.AsSpan(portAt))));
    }

    /// <summary>A failure leaves the table empty.</summary>
    private static byte[] ReadWindowsTable(AddressFamily family)
    {
        var table = new byte[TableBytes];
        var size = table.Length;
        _ = GetExtendedTcpTable(table, ref size, sorted: 0, (int)family, ListenersWithProcessIds, reserved: 0);
        return table;
    }

    private static bool OnLinux(int id, int port)
    {
        // The fields: a number, the local address:port in hex, the remote one, the state, and the inode as the tenth.
        const string Listening = "0A";
        var sockets = KernelFile.Lines($"/proc/{id}/net/tcp")
            .Concat(KernelFile.Lines($"/proc/{id}/net/tcp6"))
            .Select(line => line.Split(' ', StringSplitOptions.RemoveEmptyEntries))
            .Where(fields => fields[3] == Listening && fields[1].EndsWith($":{port:X4}", StringComparison.Ordinal))
            .Select(fields => $"socket:[{fields[9]}]")
            .ToHashSet();
        if (sockets.Count == 0)
        {
            return false;
        }

        var descriptors = new DirectoryInfo($"/proc/{id}/fd");
        return Processes.IfAccessible(
            () => descriptors.EnumerateFileSystemInfos().Any(file => sockets.Contains(file.LinkTarget ?? "")));
    }

    [LibraryImport("iphlpapi")]
    private static partial int GetExtendedTcpTable(
        [Out] byte[] table,
        ref int size,
        int sorted,
        int family,
        int tableClass,
        int reserved);
}
