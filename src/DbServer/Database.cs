using System.Net.Sockets;
using System.Text;
using System.Text.Json;
using AsyncBench.Common.Hosting;
using AsyncBench.Common.Probing;
using AsyncBench.Common.Timing;

namespace DbServer;

/// <summary>
/// Answers each line with <c>100</c> after the delay. A connection's commands run one after another, as in a real
/// database.
/// </summary>
internal sealed class Database(TimeSpan delay, PreciseTimer timer, TextWriter errors)
{
    private static readonly byte[] Result = "100\n"u8.ToArray();
    private static readonly byte[] Refusal = "ERROR a line may be at most 64 KiB\n"u8.ToArray();
    private static readonly TimeSpan AcceptRetry = TimeSpan.FromMilliseconds(100);

    private readonly TimeCounter _achieved = new();

    public async Task AcceptAsync(Socket listener)
    {
        // Loads now what STATS and the error line need: with no file descriptor left, no assembly can be loaded.
        _ = (Stats(), Network.Explain(SocketError.TooManyOpenSockets));

        var alarm = new Alarm(timer);
        var reported = SocketError.Success;
        while (true)
        {
            try
            {
                _ = ServeAsync(await listener.AcceptAsync());
            }
            catch (SocketException fault)
            {
                if (fault.SocketErrorCode != reported)
                {
                    reported = fault.SocketErrorCode;
                    errors.WriteLine($"Cannot accept a connection: {Network.Explain(reported)}");
                }

                await alarm.WaitUntilAsync(Clock.Now + AcceptRetry);
            }
        }
    }

    private async Task ServeAsync(Socket socket)
    {
        var lines = new LineReader();
        var alarm = new Alarm(timer);
        try
        {
            socket.NoDelay = true;
            while (!lines.IsTooLong && await socket.ReceiveAsync(lines.FreeSpace()) is > 0 and var received)
            {
                lines.Add(received);
                while (lines.Next() is { } line)
                {
                    if (line.Span.SequenceEqual("STATS"u8))
                    {
                        await socket.SendAsync(Stats().AsMemory());
                        continue;
                    }

                    var start = Clock.Now;
                    await alarm.WaitUntilAsync(start + delay);
                    _achieved.Add(Clock.Now - start);
                    await socket.SendAsync(Result.AsMemory());
                }
            }

            if (lines.IsTooLong)
            {
                await socket.SendAsync(Refusal.AsMemory());
            }
        }
        catch (SocketException)
        {
            // The client has gone, and nobody is left to tell.
        }
        finally
        {
            socket.Dispose();
        }
    }

    private byte[] Stats()
    {
        var achieved = _achieved.Total;
        var stats = new DatabaseStats(delay.TotalMilliseconds, achieved.MeanMs, achieved.Count);
        return Encoding.UTF8.GetBytes(JsonSerializer.Serialize(stats, ProbeJson.Default.DatabaseStats) + "\n");
    }
}
