using System.Text.Json;
using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Analysis;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Sources.Files;

namespace AsyncBench.Tests.Files;

public class StackTextTests
{
    public const string DotnetStack = """
        Thread (0x{ID}):
          [Native Frames]
          System.Private.CoreLib.il!System.Threading.Monitor.Wait(class System.Object,int32)
          System.Private.CoreLib!System.Threading.Tasks.Task`1[System.__Canon].GetResultCore(bool)
          Shop!Shop.Orders+<>c.<Map>b__0_1(class System.Collections.Generic.List`1<int32>)
          Anonymously Hosted DynamicMethods Assembly!dynamicClass.lambda_method4(pMT: 0x7f87850bf570)
          System.Private.CoreLib!System.Threading.ThreadPoolWorkQueue.Dispatch()
          System.Private.CoreLib!System.Threading.PortableThreadPool+WorkerThread.WorkerThreadStart()

        """;

    public const string Sos = """
        OS Thread Id: 0x{ID} (7)
                Child SP               IP Call Site
        00007F01A0FFD1B0 00007f8ae1c8cf16 [HelperMethodFrame_1OBJ: 00007f01] System.Threading.Monitor.ObjWait(Int32)
        00007F01A0FFD2E0 00007F8A68C1E2D3 System.Threading.Tasks.Task`1[[System.__Canon, mscorlib]].GetResultCore()
        00007F01A0FFD310 00007F8A68C1A0B1 Shop.Orders+<>c.<Map>b__0_1(Int32[]) [C:\src\My Shop\Orders.cs @ 12]
        00007F01A0FFD340 00007F8A68C1A2B1 System.Threading.ThreadPoolWorkQueue.Dispatch()
        00007F01A0FFD650 00007f8ae14b5b77 [DebuggerU2MCatchHandlerFrame: 00007f01a0ffd650]

        """;

    private const string Iis = "System.Web.Hosting.PipelineRuntime.ProcessRequestNotification(IntPtr)";
    private const string Pool = "System.Threading.ThreadPoolWorkQueue.Dispatch()";

    [Theory]
    [InlineData(DotnetStack, null)]
    [InlineData(Sos, "Orders.cs:12")]
    public void Blocked_threads_are_named_but_a_moment_without_a_queue_is_not_starved(string thread, string source)
    {
        var diagnosis = Diagnose(Threads(thread, 30));

        var blocker = Assert.Single(diagnosis.Blockers);
        Assert.Equal((Verdict.Blocking, 30), (diagnosis.Verdict, diagnosis.Facts.BlockedThreads));
        Assert.Equal(
            ("Shop.Orders.Map (lambda)", "Task.Wait", source), (blocker.Method, blocker.BlockedIn, blocker.Source));
    }

    [Theory]
    [InlineData(DotnetStack)]
    [InlineData(Sos)]
    public void What_is_pasted_around_the_stacks_and_between_their_lines_changes_nothing(string thread)
    {
        string[] noise = ["", "   ", "```", "    PARAMETERS:", "Hi! Any idea?", "GetFrameContext failed: 1"];
        string[] prefixes = ["", "  ", "\t", "> ", "2024-05-01T10:00:00Z "];
        string[] lineEnds = ["\n", "\r\n", " \r\n"];
        var clean = JsonSerializer.Serialize(Diagnose(Threads(thread, 5)));
        var random = new Random(1);

        for (var round = 0; round < 200; round++)
        {
            var (prefix, lineEnd) = (random.GetItems(prefixes, 1)[0], random.GetItems(lineEnds, 1)[0]);
            var lines = Threads(thread, 5)
                .Split('\n')
                .SelectMany(line => random.GetItems(noise, random.Next(2)).Append(line));
            var pasted =
                $"PS C:\\> dotnet-dump analyze a.dmp{lineEnd}"
                + string.Join(lineEnd, lines.Select(line => prefix + line))
                + $"{lineEnd}> dumpheap -stat{lineEnd}00007f8a68c1a0b1 00007f8a68c1a0b2 Shop.Cart.Line(Int32)";

            Assert.Equal(clean, JsonSerializer.Serialize(Diagnose(pasted)));
        }
    }

    [Fact]
    public void A_query_on_NET_Framework_names_SqlClient_and_the_call_without_its_interface()
    {
        const string Frames = "[InlinedCallFrame: 00a1b2c3]|SNINativeMethodWrapper.SNIReadSyncOverAsync(IntPtr)"
            + "|System.Data.Common.DbCommand.System.Data.IDbCommand.ExecuteReader()|Shop.Orders.Load()";

        var blocker = Diagnose(Threads(WinDbg($"{Frames}|{Iis}"), 4)).Blockers.Single();

        Assert.Equal("System.Data.SqlClient", blocker.Library);
        Assert.Equal("System.Data.Common.DbCommand.ExecuteReader", blocker.LibraryCall);
    }

    [Theory]
    [InlineData(
        "[HelperMethodFrame: 00a1b2c3] System.Threading.Thread.SleepInternal(Int32)",
        Iis,
        "Thread.Sleep",
        null)]
    [InlineData(
        "[GCFrame: 00a1b2c3]|[HelperMethodFrame: 00a1b2c3] System.Threading.Monitor.ReliableEnter(System.Object)",
        "System.Threading._IOCompletionCallback.PerformIOCompletionCallback(UInt32)",
        "Monitor.Enter",
        null)]
    [InlineData(
        "[InlinedCallFrame: 00a1b2c3]|DomainNeutralILStubClass.IL_STUB_PInvoke(IntPtr)"
            + "|SNINativeMethodWrapper.SNIReadSyncOverAsync(IntPtr)"
            + "|System.Data.SqlClient.TdsParserStateObject.ReadSniSyncOverAsync()"
            + "|System.Data.SqlClient.SqlCommand.ExecuteReader()",
        Iis,
        "SqlClient's native read",
        "System.Data.SqlClient.SqlCommand.ExecuteReader")]
    [InlineData(
        "[InlinedCallFrame: 00a1b2c3] System.Net.UnsafeNclNativeMethods+OSSOCK.recv(IntPtr)"
            + "|System.Net.Sockets.Socket.Receive(Byte[])|System.Net.Sockets.NetworkStream.Read(Byte[])"
            + "|Npgsql.NpgsqlCommand.ExecuteScalar()",
        "System.Threading.ThreadPoolBoundHandle.OnNativeIOCompleted(IntPtr)",
        "Socket.Receive",
        "Npgsql.NpgsqlCommand.ExecuteScalar")]
    [InlineData(
        "[HelperMethodFrame_1OBJ: 00a1b2c3] System.Threading.WaitHandle.WaitOneNative(UInt32)"
            + "|System.Threading.WaitHandle.InternalWaitOne(Int64)",
        "System.Threading.TimerQueue.TimerCallbackWindowsThreadPool(Void*)",
        "WaitHandle.WaitOne",
        null)]
    public void The_pools_and_waits_of_Windows_are_known(string wait, string root, string blockedIn, string libraryCall)
    {
        var blocker = Diagnose(Threads(WinDbg($"{wait}|Shop.Orders.Load()|{root}"), 4)).Blockers.Single();

        Assert.Equal(
            ("Shop.Orders.Load", blockedIn, libraryCall), (blocker.Method, blocker.BlockedIn, blocker.LibraryCall));
    }

    [Theory]
    [InlineData($"System.Threading.Thread.Sleep(Int32)|Shop.Feed.Listen()|{Pool}", 1, VerdictReason.SingleMoment)]
    [InlineData($"System.Threading.Monitor.Enter(Object)|Shop.Cache.Get()|{Pool}", 2, VerdictReason.SingleMoment)]
    [InlineData($"System.Threading.Monitor.Enter(Object)|Npgsql.Pool.Get()|{Pool}", 6, VerdictReason.SingleMoment)]
    [InlineData($"[InlinedCallFrame: 00a1b2c3]|Shop.Hash.Compute()|{Pool}", 16, VerdictReason.ManyInNativeCode)]
    [InlineData("System.Threading.Thread.Sleep(Int32)|Shop.Jobs.Loop()", 9, VerdictReason.NoPoolThreads)]
    public void What_one_moment_cannot_prove_is_no_blocker(string frames, int threads, VerdictReason reason)
    {
        var diagnosis = Diagnose(Threads(WinDbg(frames), threads));

        Assert.Equal((reason, 0), (diagnosis.Facts.Reason, diagnosis.Blockers.Count));
    }

    [Theory]
    [InlineData(DotnetStack)]
    [InlineData(Sos)]
    public void Lines_that_a_terminal_has_wrapped_give_the_same_blocker(string thread)
    {
        for (var width = 70; width <= 120; width++)
        {
            var lines = Threads(thread, 3)
                .Split('\n')
                .SelectMany(line => line.Chunk(width))
                .Select(part => new string(part));

            var blocker = Diagnose(string.Join('\n', lines)).Blockers.Single();

            Assert.Equal(("Shop.Orders.Map (lambda)", "Task.Wait"), (blocker.Method, blocker.BlockedIn));
        }
    }

    [Fact]
    public void Several_reports_are_several_moments_and_one_that_is_cut_short_is_never_clean()
    {
        var running = Threads(WinDbg($"Shop.Orders.Add()|{Pool}"), 3);

        var both = Diagnose(running + Threads(Sos, 3));

        Assert.Equal((2, 3), (both.Snapshots, both.Facts.BlockedThreads));
        Assert.Equal(Verdict.NotStarved, Diagnose(running).Verdict);
        Assert.Equal(Verdict.Unknown, Diagnose(running[..^12]).Verdict);
    }

    public static string Threads(string thread, int count) =>
        string.Concat(Enumerable.Range(1, count).Select(id => thread.Replace("{ID}", $"{id:x}")));

    private static string WinDbg(string frames) =>
        "OS Thread Id: 0x{ID} (3)\n" + string.Concat(frames.Split('|').Select(frame => $"0b73ebd8 695b7ff4 {frame}\n"));

    private static Diagnosis Diagnose(string text) =>
        StarvationAnalyzer.Analyze(StackText.Read(new StringReader(text), own: []), TimeRange.All, allowed: []);
}
