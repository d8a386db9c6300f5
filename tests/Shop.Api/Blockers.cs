using System.Diagnostics;
using System.IO.Pipes;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;
using StackExchange.Redis;

namespace Shop.Api;

/// <summary>Endpoints that block on purpose, each in another way.</summary>
internal static class Blockers
{
    public static readonly TimeSpan Delay = TimeSpan.FromMilliseconds(100);

    private static readonly Lazy<int> Rates = new(LoadRates);

    public static void MapBlockers(this WebApplication app)
    {
        var (calls, gate, slots) = (0, new object(), new SemaphoreSlim(1));
        app.MapGet("/lambda", () => Thread.Sleep(Delay));
        app.MapGet("/deep", () => Descend(150));
        app.MapGet("/rare", async () =>
        {
            await Task.Delay(Delay);
            if (Interlocked.Increment(ref calls) % 250 == 0)
            {
                RefreshToken();
            }
        });
        app.MapGet("/lazy", () => Task.Delay(Delay + TimeSpan.FromTicks(Rates.Value)));
        app.MapGet("/lock", () => Reserve(gate));
        app.MapGet("/cache", Cache.Read);
        app.MapGet("/semaphore", () => Throttle(slots));
        app.MapGet("/sink", () => Array.ForEach([Checkout, Refund, Ship], (Action step) => step()));
        app.MapGet("/pipe", () => ReadPipe(asFile: false));
        app.MapGet("/file", () => ReadPipe(asFile: true));
        app.MapGet("/native", () => CallDriver());
        app.MapGet("/short-native", Query);
        app.MapGet("/yield", Poll);
        app.MapGet("/deadlock", () => Interlocked.Increment(ref calls) % 2 == 0 ? Ledger.Sell() : Ledger.Refund());
        app.MapGet("/stub", AskForStock);
        app.MapGet("/child", Convert);
        app.MapGet("/redis", (ConnectionMultiplexer redis) => ReadBasket(redis.GetDatabase()));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Descend(int depth)
    {
        if (depth == 0)
        {
            Thread.Sleep(Delay);
            return 0;
        }

        return Descend(depth - 1) ^ depth;
    }

    private static void RefreshToken() => Task.Delay(Delay).Wait();

    private static int LoadRates()
    {
        Thread.Sleep(2500);
        return 0;
    }

    private static void Reserve(object gate)
    {
        lock (gate)
        {
            Thread.Sleep(Delay / 5);
        }
    }

    private static void Throttle(SemaphoreSlim slots)
    {
        slots.Wait();
        try
        {
            Thread.Sleep(Delay / 5);
        }
        finally
        {
            slots.Release();
        }
    }

    private static void Checkout() => LogSink.Write();

    private static void Refund() => LogSink.Write();

    private static void Ship() => LogSink.Write();

    private static int ReadPipe(bool asFile)
    {
        using var writer = new AnonymousPipeServerStream(PipeDirection.Out);
        using Stream reader = asFile
            ? new FileStream(
                new SafeFileHandle(writer.ClientSafePipeHandle.DangerousGetHandle(), ownsHandle: false),
                FileAccess.Read)
            : new AnonymousPipeClientStream(PipeDirection.In, writer.ClientSafePipeHandle);
        var feeder = new Thread(() =>
        {
            Thread.Sleep(Delay);
            writer.WriteByte(1);
        });
        feeder.Start();
        var read = reader.ReadByte();
        feeder.Join();
        writer.DisposeLocalCopyOfClientHandle();
        return read;
    }

    private static int CallDriver(uint ms = 100) => OperatingSystem.IsWindows() ? SleepEx(ms, 0) : usleep(ms * 1000);

    /// <summary>As a native database driver waits: briefly, at several places.</summary>
    private static int Query() => CallDriver(3) + CallDriver(3) + CallDriver(3) + CallDriver(3);

    private static void Poll()
    {
        var reply = Task.Delay(Delay);
        while (!reply.IsCompleted)
        {
            Thread.Yield();
        }
    }

    private static string Convert()
    {
        using var child = Process.Start(new ProcessStartInfo("sleep", "0.1") { RedirectStandardOutput = true })!;
        return child.StandardOutput.ReadToEnd();
    }

    private static int AskForStock() => 1 + GeneratedClient.GetStock();

    private static bool ReadBasket(IDatabase redis) => redis.StringGet("basket").HasValue;

    [DllImport("libc")]
    private static extern int usleep(uint microseconds);

    [DllImport("kernel32")]
    private static extern int SleepEx(uint milliseconds, int alertable);
}

/// <summary>Marked as a gRPC client is.</summary>
internal static class GeneratedClient
{
    [System.CodeDom.Compiler.GeneratedCode("grpc_csharp_plugin", null)]
    public static int GetStock()
    {
        Thread.Sleep(Blockers.Delay);
        return 0;
    }
}

internal static class LogSink
{
    public static void Write() => Thread.Sleep(Blockers.Delay / 3);
}

/// <summary>A lock whose holder is not a pool thread, and takes it in another method than the readers.</summary>
internal static class Cache
{
    private static readonly Lock Gate = new();
    private static int _started;

    public static int Read()
    {
        if (Interlocked.Exchange(ref _started, 1) == 0)
        {
            new Thread(Refresh) { IsBackground = true }.Start();
        }

        lock (Gate)
        {
            return _started;
        }
    }

    private static void Refresh()
    {
        while (true)
        {
            lock (Gate)
            {
                Thread.Sleep(1500);
            }

            Thread.Sleep(20);
        }
    }
}
