using System.Buffers.Binary;
using System.Diagnostics;
using System.Globalization;
using System.Net;
using System.Net.Sockets;
using System.Text;
using AsyncBench.Common;

namespace AsyncBench.Tests.Support;

/// <summary>
/// The server in ASYNCBENCH_SQL_SERVER, or else a stand-in that speaks as much of TDS (Microsoft's MS-TDS) as SqlClient
/// needs to log in and run WebServer's one query.
/// </summary>
internal sealed class SqlServer : IDisposable
{
    public const string Password = "s3cret-sql-pw";

    private const int HeaderLength = 8;
    private const byte Batch = 1;
    private const byte Reply = 4;
    private const byte Attention = 6;
    private const byte Login = 16;
    private const byte Prelogin = 18;

    // Two options with their offsets and lengths, and then their values: version 16, and no encryption.
    private static readonly byte[] PreloginReply = [0, 0, 11, 0, 6, 1, 0, 17, 0, 1, 0xFF, 16, 0, 0, 0, 0, 0, 2];
    private static readonly byte[] Collation = [0xE3, 8, 0, 7, 5, 0x09, 0x04, 0xD0, 0, 0x34, 0];
    private static readonly byte[] LoginAcknowledgement = [0xAD, 10, 0, 1, 0x74, 0, 0, 4, 0, 16, 0, 0, 0];
    private static readonly byte[] IntAndFloatColumns =
        [0x81, 2, 0, 0, 0, 0, 0, 0, 0, 0x38, 0, 0, 0, 0, 0, 0, 0, 0x3E, 0];

    private readonly TcpListener _listener = new(IPAddress.Loopback, 0);

    public SqlServer()
    {
        _listener.Start();
        _ = AcceptAsync();
    }

    public string ConnectionString =>
        Environment.GetEnvironmentVariable(ServerDefaults.SqlServerVariable)
        ?? $"Server=127.0.0.1,{((IPEndPoint)_listener.LocalEndpoint).Port};User ID=me;Password={Password};"
            + "Encrypt=false";

    public void Dispose() => _listener.Dispose();

    private static byte[] Done(byte status = 0) => [0xFD, status, .. new byte[11]];

    /// <summary>Ends by its exception, once the client has gone.</summary>
    private static async Task ServeAsync(Socket socket)
    {
        await using var stream = new NetworkStream(socket, ownsSocket: true);
        var header = new byte[HeaderLength];
        while (true)
        {
            await stream.ReadExactlyAsync(header);
            var message = new byte[BinaryPrimitives.ReadUInt16BigEndian(header.AsSpan(2)) - HeaderLength];
            await stream.ReadExactlyAsync(message);
            var tokens = header[0] switch
            {
                Prelogin => PreloginReply,
                Login => [.. Collation, .. LoginAcknowledgement, .. Done()],
                Batch => await WaitAsync(message),
                Attention => Done(status: 0x20),
                _ => throw new InvalidDataException($"Message type {header[0]}"),
            };
            byte[] packet = [Reply, 1, 0, (byte)(HeaderLength + tokens.Length), 0, 0, 1, 0, .. tokens];
            await stream.WriteAsync(packet);
        }
    }

    private static async Task<byte[]> WaitAsync(byte[] batch)
    {
        var sql = Encoding.Unicode.GetString(batch.AsSpan(BitConverter.ToInt32(batch)));
        var delay = TimeSpan.Parse(sql.Split("waitfor delay '")[1].Split('\'')[0], CultureInfo.InvariantCulture);
        var waited = Stopwatch.StartNew();
        await Task.Delay(delay);
        byte[] row = [0xD1, .. BitConverter.GetBytes(100), .. BitConverter.GetBytes(waited.Elapsed.TotalSeconds)];
        return [.. IntAndFloatColumns, .. row, .. Done()];
    }

    /// <summary>Ends by its exception, once the listener is closed.</summary>
    private async Task AcceptAsync()
    {
        while (true)
        {
            _ = ServeAsync(await _listener.AcceptSocketAsync());
        }
    }
}
