using System.Diagnostics;
using System.Net.Sockets;
using System.Text.Json;
using AsyncBench.Common.Net;
using AsyncBench.Common.Probing;
using AsyncBench.Common.Timing;
using WebServer.Databases;

namespace WebServer;

/// <summary>
/// Answers each line with the server's state, as a line of JSON. It uses threads of its own and blocking sockets,
/// on purpose: anything that needs the thread pool falls silent just when there is something to see.
/// </summary>
internal sealed class Probe(
    HandlerMeter handlers,
    IDatabase database,
    Downstream downstream,
    TimerWaits timer,
    TimeProvider time)
{
    private const int MaxClients = 32;

    private static readonly TimeSpan CheckInterval = TimeSpan.FromMilliseconds(250);
    private static readonly TimeSpan IdleClientTimeout = TimeSpan.FromMinutes(1);

    private int _clients;
    private int _peakThreads;

    /// <summary>Starts the threads, which last as long as the process.</summary>
    public void Start(Socket listener)
    {
        // What may hang is asked in the background, so that a frozen database does not silence the probe.
        _ = new Repeater("Database check", CheckInterval, database.Check);
        _ = new Repeater("Downstream check", CheckInterval, downstream.Check);
        _ = new Repeater("Peak threads", CheckInterval, NotePeakThreads);
        _ = new Repeater("Probe", TimeSpan.FromMilliseconds(10), () => Accept(listener));
    }

    private void NotePeakThreads() => _peakThreads = Math.Max(_peakThreads, ThreadPool.ThreadCount);

    private void Accept(Socket listener)
    {
        try
        {
            var client = listener.Accept();
            if (Volatile.Read(ref _clients) >= MaxClients)
            {
                client.Dispose();
                return;
            }

            Interlocked.Increment(ref _clients);
            new Thread(() => Serve(client)) { Name = "Probe client", IsBackground = true }.Start();
        }
        catch (SocketException)
        {
            // Out of file descriptors, or the client gave up. It will connect again.
        }
    }

    private void Serve(Socket client)
    {
        try
        {
            using var stream = new NetworkStream(client, ownsSocket: true)
            {
                ReadTimeout = (int)IdleClientTimeout.TotalMilliseconds,
            };
            for (var next = stream.ReadByte(); next >= 0; next = stream.ReadByte())
            {
                if (next == '\n')
                {
                    var json = JsonSerializer.SerializeToUtf8Bytes(Read(), ProbeJson.Default.ProbeReading);
                    stream.Write([.. json, (byte)'\n']);
                }
            }
        }
        catch (IOException)
        {
            // The client has gone.
        }
        finally
        {
            Interlocked.Decrement(ref _clients);
        }
    }

    private ProbeReading Read()
    {
        ThreadPool.GetMinThreads(out var minimum, out _);
        ThreadPool.GetMaxThreads(out var maximum, out _);
        ThreadPool.GetAvailableThreads(out var available, out _);
        return new ProbeReading
        {
            Seconds = time.Moment().TotalSeconds,
            Threads = ThreadPool.ThreadCount,
            BusyThreads = maximum - available,
            PeakThreads = _peakThreads,
            MinThreads = minimum,
            QueueLength = ThreadPool.PendingWorkItemCount,
            Cores = Environment.ProcessorCount,
            CpuSeconds = Environment.CpuUsage.TotalTime.TotalSeconds,
            MachineCpu = MachineCpu.Read(),
            MemoryBytes = MemoryBytes(),
            LockContentions = Monitor.LockContentionCount,
            GcPauseMs = GC.GetTotalPauseDuration().TotalMilliseconds,
            OpenFileLimit = OpenFiles.Limit,
            DebuggerAttached = Debugger.IsAttached,
            Handlers = handlers.Time,
            Failures = handlers.Failures,
            DelayMs = timer.Delay.TotalMilliseconds,
            TimerWaits = timer.Achieved,
            DownstreamDelayMs = downstream.DelayMs,
            Database = database.Read(),
        };
    }

    private static long? MemoryBytes()
    {
        // The runtime gives 0 when it cannot open the file that holds the figure.
        var bytes = Environment.WorkingSet;
        return bytes > 0 ? bytes : null;
    }
}
