using AsyncBench.Core.Results;

namespace AsyncBench.Tests.Diagnostics;

[Collection(nameof(Alone))]
[Slow]
public class DiagnoseTests : Workspace
{
    [Theory]
    [InlineData("orders/generic", "Shop.Data.Repository.Find", "Task.Wait", null)]
    [InlineData("orders/half-async", "Shop.Api.OrdersController.LoadAfterAwaitAsync", "Task.Wait", null)]
    [InlineData("middleware", "Shop.Api.AuditMiddleware.InvokeAsync", "ManualResetEventSlim.Wait", null)]
    [InlineData("lambda", "Shop.Api.Blockers.MapBlockers (lambda)", "Thread.Sleep", null)]
    [InlineData("deep", "Shop.Api.Blockers.Descend", "Thread.Sleep", null)]
    [InlineData("sink", "Shop.Api.LogSink.Write", "Thread.Sleep", null)]
    [InlineData("short-native", "Shop.Api.Blockers.CallDriver", "native code", null)]
    [InlineData("yield", "Shop.Api.Blockers.Poll", "Thread.Yield", null)]
    [InlineData("stub", "Shop.Api.Blockers.AskForStock", "Thread.Sleep", null, "Shop.Api")]
    [InlineData("pipe", "Shop.Api.Blockers.ReadPipe", "PipeStream.Read", null)]
    [InlineData(
        "lazy",
        "Shop.Api.Blockers.MapBlockers (lambda)",
        "Lazy<T>.Value",
        "Shop.Api.Blockers.LoadRates at Blockers.cs:")]
    [InlineData("cache", "Shop.Api.Cache.Read", "Lock.Enter", "Shop.Api.Cache.Refresh at Blockers.cs:")]
    public void The_top_blocker_is_the_method_that_waits(
        string path,
        string method,
        string blockedIn,
        string holder,
        string library = null)
    {
        var diagnosis = Diagnose(Program("Shop.Api", "--port 0"), path);

        Assert.True(diagnosis.Verdict >= Verdict.Blocking, diagnosis.Evidence);
        var top = diagnosis.Blockers[0];
        Assert.Equal((method, blockedIn, library), (top.Method, top.BlockedIn, top.Library));
        Assert.Equal([Saved.Phases[0].Name], top.Phases);
        Assert.Matches(@"^\w+\.cs:\d+$", top.Source);
        Assert.Equal(holder, top.Holder?.Method.TrimEnd("0123456789".ToCharArray()));
        Assert.DoesNotContain(diagnosis.Blockers, blocker => blocker.Method?.Contains("Doze") == true);
    }

    [Theory]
    [InlineData("orders/async", Verdict.NotStarved)]
    [InlineData("cpu", Verdict.CpuBound)]
    [InlineData("cpu-native", Verdict.CpuBound)]
    public void What_only_looks_like_blocking_has_no_blockers(string path, Verdict verdict)
    {
        var diagnosis = Diagnose(Program("Shop.Api", "--port 0"), path, "-d 4");

        Assert.True(diagnosis.Verdict == verdict, $"{diagnosis.Verdict}: {diagnosis.Evidence}");
        Assert.Empty(diagnosis.Blockers);
        var busiest = diagnosis.Busy.Take(1).Select(busy => busy.Method.Split('.')[0]);
        Assert.Equal(verdict == Verdict.CpuBound ? ["Shop"] : [], busiest);
        Assert.Contains(Saved.Phases[0].Samples, sample =>
            sample is { Threads: > 0, CpuCores: not null, LockContentions: not null, GcPauseMs: not null });
    }

    [Fact]
    public void A_deadlock_is_named_by_the_owners_that_the_runtime_records()
    {
        var diagnosis = Diagnose(Program("Shop.Api", "--port 0"), "deadlock", "-d 4");

        var deadlock = Assert.Single(diagnosis.Deadlocks);
        Assert.Equal(["Shop.Api.Ledger.Refund", "Shop.Api.Ledger.Sell"], deadlock.Methods);
        Assert.False(deadlock.IsSuspected);
        Assert.True(diagnosis.Blockers[0].Holder.IsRecorded);
        Assert.StartsWith("End the deadlock", diagnosis.Blockers[0].Fix);
    }

    [Fact]
    public void Each_repeat_has_its_verdict_and_a_baseline_shows_the_blocker_that_went_away()
    {
        var service = Program("Shop.Api", "--port 0");
        AssertExit(0, Tool($"diagnose {service.Url}/lambda --pid {service.Id} -c 2 -d 2 --out before"));
        AssertExit(0, Tool($"diagnose {service.Url}/orders/async --pid {service.Id} -d 2 --repeat 2 --out out"));

        var report = Tool("report out --baseline before");

        AssertExit(0, report);
        Assert.Equal([Verdict.NotStarved, Verdict.NotStarved], Saved.Phases.Select(phase => phase.Verdict));
        Assert.Contains("Blocker no longer seen: Shop.Api.Blockers.MapBlockers (lambda)", report.Output);
    }

    [Theory]
    [InlineData("", false)]
    [InlineData("--fail-if errors>0", true)]
    public void The_drain_of_a_starved_service_is_skipped_unless_its_figures_matter(string flags, bool isDrained)
    {
        Variables["DOTNET_PROCESSOR_COUNT"] = "1";
        var service = WebServer(null, "--delay 500ms");

        AssertExit(0, Tool($"diagnose {service.Url}/sleep --pid {service.Id} -c 30 -d 3 {flags} --out out"));

        Assert.Equal((Verdict.Starved, isDrained), (Saved.Diagnosis.Verdict, Saved.Phases[0].Unfinished == 0));
    }

    [Fact]
    public void The_advice_names_the_async_form_of_the_call_that_the_user_made()
    {
        Needs.Linux();

        var top = Diagnose(Program("Shop.Api", "--port 0"), "child").Blockers[0];

        Assert.Equal(("Shop.Api.Blockers.Convert", "Await ReadToEndAsync instead."), (top.Method, top.Fix));
    }

    [Fact]
    public void A_watch_gives_the_route_and_the_wait_that_a_bystander_sees()
    {
        Variables["DOTNET_PROCESSOR_COUNT"] = "2";
        Variables["DOTNET_ThreadPool_ForceMaxWorkerThreads"] = "3";
        var service = Program("Shop.Api", "--port 0");
        Tool($"load {service.Url}/lambda?key=hunter2 -c 12 -d 30").WaitFor("== ");

        var watch = Tool($"diagnose --pid {service.Id} -d 5 --out out");
        AssertExit(0, Tool($"load {service.Url}/count -c 1 -d 4 --out bystander"));

        AssertExit(0, watch);
        var bystanderMs = ResultsFile.Read(Path.Combine(Folder, "bystander")).Phases[0].LatencyMs.P50.Value;
        Assert.Equal(Verdict.Starved, Saved.Diagnosis.Verdict);
        Assert.InRange(Saved.Diagnosis.PoolWaitMs.Value, bystanderMs / 10, bystanderMs * 2);
        Assert.Equal(["GET /lambda"], Saved.Diagnosis.Blockers[0].Routes);
        AssertNowhere("hunter2", watch);
    }

    [Fact]
    public void A_blocking_call_to_Redis_is_blamed_on_its_library_and_its_caller()
    {
        var port = ScriptedServer.FreePort();
        Start(Needs.Program("redis-server"), "--port", $"{port}", "--bind", "127.0.0.1", "--save", "")
            .WaitFor("Ready to accept connections");

        var top = Diagnose(Program("Shop.Api", $"--port 0 --redis 127.0.0.1:{port}"), "redis").Blockers[0];

        Assert.Equal(("Shop.Api.Blockers.ReadBasket", "StackExchange.Redis"), (top.Method, top.Library));
        Assert.StartsWith("Await StringGetAsync", top.Fix);
    }

    [Fact]
    public void A_blocking_query_on_PostgreSQL_is_blamed_on_Npgsql()
    {
        Variables["ASYNCBENCH_POSTGRES"] = Own(new Postgres(maxConnections: 100)).ConnectionString;

        var top = Diagnose(Program("WebServer", "--port 0 --delay 100ms"), "sync").Blockers[0];

        Assert.Equal(
            ("WebServer.Databases.SqlDatabase.Query", "Npgsql", "Socket.Receive"),
            (top.Method, top.Library, top.BlockedIn));
    }

    [Fact]
    public void A_blocking_query_on_SQL_Server_is_blamed_on_the_Dapper_call()
    {
        Variables["ASYNCBENCH_SQL_SERVER"] = Own(new SqlServer()).ConnectionString;

        var top = Diagnose(Program("WebServer", "--port 0 --delay 100ms"), "sync").Blockers[0];

        Assert.Equal("WebServer.Databases.SqlDatabase.Query", top.Method);
        Assert.Contains("QuerySingleAsync", top.Fix);
    }

    private Diagnosis Diagnose(Child service, string path, string length = "-d 3")
    {
        AssertExit(0, Tool($"diagnose {service.Url}/{path} --pid {service.Id} {length} --drain 0 --out out"));
        Assert.False(service.HasExited);
        return Saved.Diagnosis;
    }
}
