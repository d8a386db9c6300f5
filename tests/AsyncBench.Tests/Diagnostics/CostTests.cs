using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;
using AsyncBench.Diagnosing;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Stacks;
using static AsyncBench.Tests.Diagnostics.MadeRecording;

namespace AsyncBench.Tests.Diagnostics;

public class CostTests
{
    private static readonly CallStack Waiting =
        Stack("System.Threading.Monitor.Wait System.Threading.Tasks.Task.Wait App.Orders.Load" + Pool);

    [Fact]
    public void Waits_too_short_for_the_snapshots_are_found_and_timed_by_their_events()
    {
        var diagnosis = Diagnose(_ => [Idle], change: WithLoad(requests: 500, waits: Waits(1000, _ => 0.2)));

        var blocker = Assert.Single(diagnosis.Blockers);
        Assert.Equal((0.4, false), (blocker.BlockedMsPerRequest, blocker.IsEstimated));
        Assert.Equal(["GET /orders"], blocker.Routes);
    }

    [Fact]
    public void The_wait_of_the_last_request_counts_too()
    {
        var waits = Waits(4, _ => 4010);

        var diagnosis = Diagnose(_ => [Waiting, Waiting], change: WithLoad(requests: 4, waits: waits));

        Assert.Equal(4010, diagnosis.Blockers[0].BlockedMsPerRequest);
    }

    [Fact]
    public void A_timers_short_waits_are_not_blocking()
    {
        var diagnosis = Diagnose(_ => [Idle], change: WithLoad(requests: 5000, waits: Waits(30, _ => 0.2)));

        Assert.Equal(Verdict.NotStarved, diagnosis.Verdict);
    }

    [Fact]
    public void Waits_for_tasks_are_not_counted_as_long_as_starvation_has_stretched_them()
    {
        var waits = Waits(40, index => index < 12 ? 100 : 1500);

        var diagnosis = Diagnose(_ => [Waiting, Waiting], queue: 90, change: WithLoad(0, unfinished: 100, waits));

        Assert.Equal((100, true), (diagnosis.Blockers[0].BlockedMsPerRequest, diagnosis.Blockers[0].IsEstimated));
    }

    [Theory]
    [InlineData(195, 0, 100.0)]
    [InlineData(20, 100, null)]
    public void Sampled_time_is_shared_among_the_requests_unless_their_number_is_in_doubt(
        int requests,
        int unfinished,
        double? ms)
    {
        var diagnosis = Diagnose(_ => [Sleeping, Sleeping], change: WithLoad(requests, unfinished));

        Assert.Equal(ms, diagnosis.Blockers[0].BlockedMsPerRequest);
    }

    [Theory]
    [InlineData(WaitKind.Sleep, BlockerContext.Call, 36)]
    [InlineData(WaitKind.MonitorEnter, BlockerContext.Call, null)]
    [InlineData(WaitKind.MonitorWait, BlockerContext.Logging, null)]
    public void The_stopgap_is_what_size_gives_unless_threads_would_only_queue(
        WaitKind wait,
        BlockerContext context,
        int? minThreads)
    {
        var diagnosis = Diagnose(_ => [Sleeping, Sleeping], queue: 50);
        var blocker = diagnosis.Blockers[0] with { BlockedMsPerRequest = 500, WaitKind = wait, Context = context };
        diagnosis = diagnosis with { Blockers = [blocker], Process = diagnosis.Process with { Cores = 4 } };

        Assert.Equal(minThreads, Stopgap.MinThreads(diagnosis, [new Phase { Rate = 1000 / 30.0 }]));
    }

    private static List<RecordedWait> Waits(int count, Func<int, double> ms) =>
        Enumerable.Range(0, count)
            .Select(index =>
            {
                var from = TimeSpan.FromSeconds(8.0 * index / count);
                var range = new TimeRange(from, from + TimeSpan.FromMilliseconds(ms(index)));
                return new RecordedWait(index, range, Waiting);
            })
            .ToList();

    private static Func<Recording, Recording> WithLoad(
        int requests,
        int unfinished = 0,
        List<RecordedWait> waits = null)
    {
        var range = new TimeRange(TimeSpan.Zero, TimeSpan.FromSeconds(10));
        var load = new RouteTraffic(range, "GET /orders", requests) { IsOwnLoad = true, Unfinished = unfinished };
        return recording => recording with { Traffic = [load], Waits = waits ?? [] };
    }
}
