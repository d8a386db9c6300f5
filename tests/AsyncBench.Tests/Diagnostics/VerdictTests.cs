using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Stacks;
using static AsyncBench.Tests.Diagnostics.MadeRecording;

namespace AsyncBench.Tests.Diagnostics;

public class VerdictTests
{
    [Theory]
    [InlineData(4, 50, 0.0, Verdict.Starved)]
    [InlineData(4, 0, 0.0, Verdict.Blocking)]
    [InlineData(4, 50, 0.9, Verdict.Blocking)]
    [InlineData(0, 0, 0.0, Verdict.NotStarved)]
    [InlineData(0, 50, 0.9, Verdict.CpuBound)]
    public void Blocked_threads_and_waiting_work_set_the_verdict(
        int blocked,
        int queue,
        double throttled,
        Verdict verdict)
    {
        CallStack[] threads = [Idle, Dedicated, Dedicated, .. Enumerable.Repeat(Sleeping, blocked)];

        Assert.Equal(verdict, Diagnose(_ => threads, queue, throttled: throttled).Verdict);
    }

    [Theory]
    [InlineData(true, 0.02, Verdict.Starved)]
    [InlineData(false, 1.9, Verdict.CpuBound)]
    [InlineData(null, 0.02, Verdict.Starved)]
    [InlineData(null, 1.9, Verdict.CpuBound)]
    [InlineData(false, 0.02, Verdict.Unknown)]
    public void Native_code_is_judged_by_the_threads_state_or_else_by_the_CPU(
        bool? asleep,
        double cpu,
        Verdict verdict) =>
        Assert.Equal(verdict, Diagnose(_ => [Unclear, Unclear, Unclear], queue: 50, cpu, asleep: asleep).Verdict);

    [Theory]
    [InlineData(20, Verdict.NotStarved)]
    [InlineData(8, Verdict.Blocking)]
    public void Rare_blocking_counts_from_the_threshold(int oneIn, Verdict verdict) =>
        Assert.Equal(verdict, Diagnose(index => [Idle, index % oneIn == 3 ? Sleeping : Idle]).Verdict);

    [Fact]
    public void A_cold_start_in_the_framework_is_not_blocking_but_a_slow_first_use_is()
    {
        var routing = Stack(
            "System.Threading.Monitor.Enter_Slowpath Microsoft.AspNetCore.Routing.Cache.Initialize "
                + "App.Middleware.Invoke"
                + Pool);

        var firstUse = Diagnose(index => index is >= 1 and <= 4 ? [Sleeping, Sleeping] : [Idle, Idle]);

        Assert.Equal(
            Verdict.NotStarved,
            Diagnose(index => index is >= 1 and <= 4 ? [routing, routing] : [Idle, Idle]).Verdict);
        Assert.Equal((Verdict.Blocking, 0.2), (firstUse.Verdict, firstUse.AtSeconds));
    }

    [Fact]
    public void One_pool_thread_that_waits_for_good_is_named_but_not_counted()
    {
        var diagnosis = Diagnose(_ => [Idle, Sleeping]);

        Assert.Equal(Verdict.NotStarved, diagnosis.Verdict);
        Assert.Contains("waited in App.Orders.Load (Thread.Sleep)", diagnosis.Evidence);
    }

    [Fact]
    public void A_sink_with_many_callers_is_one_blocker()
    {
        var callers = Enumerable
            .Range(0, 9)
            .Select(number =>
                Stack($"{Sleep}Vendor.Sink.Emit Vendor.Logger.Info App.Page{Math.Max(number, 2)}.Get{Pool}"));

        var blockers = Diagnose(_ => [.. callers, Sleeping, Sleeping, Sleeping, Dedicated, Idle]).Blockers;

        Assert.Equal(
            [("App.Page2.Get", "Vendor", 0.75), ("App.Orders.Load", null, 0.25)],
            blockers.Select(blocker => (blocker.Method, blocker.Library, blocker.Share)));
        Assert.Equal(("Vendor.Logger.Info", 5), (blockers[0].LibraryCall, blockers[0].Callers.Count));
    }

    [Theory]
    [InlineData("orders.load", Verdict.NotStarved)]
    [InlineData("App.*.Load", Verdict.NotStarved)]
    [InlineData("Other", null)]
    [InlineData("Dispatch", null)]
    public void An_allowed_blocker_changes_what_gates_see_and_not_the_verdict(string pattern, Verdict? forGates)
    {
        var diagnosis = Diagnose(_ => [Sleeping, Sleeping], queue: 9, allowed: [pattern]);

        Assert.Equal(
            (Verdict.Starved, forGates, forGates is not null),
            (diagnosis.Verdict, diagnosis.VerdictWithoutAllowed, diagnosis.Blockers[0].Allowed));
    }

    [Fact]
    public void Too_little_data_or_no_work_is_unknown()
    {
        Assert.Contains("too little data", Diagnose(_ => [new CallStack([Frame.Unknown])]).Evidence);
        Assert.Equal(Verdict.Unknown, Diagnose(_ => [Idle], completed: 0).Verdict);
    }

    [Theory]
    [InlineData(2, 20_000, Verdict.Blocking, 0.1)]
    [InlineData(50, 500, Verdict.Starved, 50)]
    [InlineData(50, 0, Verdict.Starved, 9500)]
    public void Starved_means_that_work_measurably_waited(int queue, int completed, Verdict verdict, double waitMs)
    {
        var diagnosis = Diagnose(_ => [Sleeping, Sleeping], queue, completed: completed);

        Assert.Equal(verdict, diagnosis.Verdict);
        Assert.Equal(waitMs, diagnosis.PoolWaitMs.Value, tolerance: 0.11);
    }

    [Fact]
    public void A_librarys_lone_loop_that_begins_with_the_load_is_parked_but_a_lone_handler_is_not()
    {
        var loop = Stack("System.Threading.WaitHandle.WaitOne Vendor.Bridge.Loop" + Pool);

        var library = Diagnose(index => index is > 2 and < 30 ? [Idle, loop] : [Idle, Idle]);
        var handler = Diagnose(index => index is > 2 and < 30 ? [Idle, Sleeping] : [Idle, Idle]);

        Assert.Equal((Verdict.NotStarved, "Vendor.Bridge.Loop"), (library.Verdict, library.Parked[0].Method));
        Assert.Equal(Verdict.Blocking, handler.Verdict);
    }

    [Theory]
    [InlineData("Vendor.Db.Retry Vendor.Db.SaveAsync App.Orders.Add", "Your call is already async")]
    [InlineData("Serilog.Sink.Emit Serilog.Logger.Information App.Orders.Add", "A logging sink blocks")]
    [InlineData("Vendor.Consumer.Consume App.Orders.Add", "No async form of Vendor.Consumer.Consume")]
    [InlineData("App.Rates.Load System.Lazy.ViaFactory App.Orders.Add", "This work is done once")]
    [InlineData("App.Job.ExecuteAsync Microsoft.Extensions.Hosting.BackgroundService.Start", "A long-running loop")]
    public void The_advice_fits_the_kind_of_work_that_waits(string frames, string advice)
    {
        var stack = Stack(Sleep + frames + Pool);

        Assert.StartsWith(advice, Diagnose(_ => [stack, stack]).Blockers[0].Fix);
    }

    [Fact]
    public void One_call_is_one_blocker_whichever_of_its_waits_a_thread_is_in()
    {
        var connects = Stack(Sleep + "Vendor.Db.Connect Vendor.Db.Count App.Orders.Add" + Pool);
        var reads = Stack(Sleep + "Vendor.Db.Read Vendor.Db.Count App.Orders.Add" + Pool);
        var commits = Stack(Sleep + "Vendor.Db.Read Vendor.Db.Commit App.Orders.Add" + Pool);

        var blockers = Diagnose(_ => [connects, connects, reads, commits]).Blockers;

        Assert.Equal(
            [("Vendor.Db.Count", 0.75), ("Vendor.Db.Commit", 0.25)],
            blockers.Select(blocker => (blocker.LibraryCall, blocker.Share)));
    }

    [Fact]
    public void Lost_events_forbid_a_clean_verdict_but_not_one_that_is_proved()
    {
        Assert.Equal(VerdictReason.LostEvents, Diagnose(_ => [Idle], hasLostEvents: true).Facts.Reason);
        Assert.Equal(Verdict.Blocking, Diagnose(_ => [Sleeping, Sleeping], hasLostEvents: true).Verdict);
    }

    [Theory]
    [InlineData(true, "Task.Wait")]
    [InlineData(false, null)]
    public void A_task_wait_that_was_inlined_counts_if_its_thread_is_asleep(bool asleep, string blockedIn)
    {
        var inlined = Stack("System.Threading.Tasks.Task.InternalWaitCore App.Orders.Load" + Pool);

        var blockers = Diagnose(_ => [inlined, inlined], asleep: asleep).Blockers;

        Assert.Equal(blockedIn, blockers.SingleOrDefault()?.BlockedIn);
    }

    [Theory]
    [InlineData(0, Verdict.NotStarved)]
    [InlineData(50, Verdict.Starved)]
    public void Parked_threads_count_only_when_work_waited_because_of_them(int queue, Verdict verdict)
    {
        var listener = Stack("System.Threading.WaitHandle.WaitOne Vendor.Consumer.Consume App.Feed.Listen" + Pool);

        Assert.Equal(verdict, Diagnose(_ => [Sleeping, listener], queue).Verdict);
    }

    [Theory]
    [InlineData(100_000, Verdict.NotStarved)]
    [InlineData(8_000, Verdict.CpuBound)]
    public void A_queue_at_full_CPU_counts_only_if_it_is_over_a_milliseconds_work(int completed, Verdict verdict) =>
        Assert.Equal(verdict, Diagnose(_ => [Unclear, Unclear], queue: 40, cpu: 1.9, completed: completed).Verdict);
}
