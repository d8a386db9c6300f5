using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;
using static AsyncBench.Tests.Diagnostics.MadeRecording;

namespace AsyncBench.Tests.Diagnostics;

public class ClueTests
{
    [Theory]
    [InlineData(98, 0, 0.02, ClueKind.WaitingForConnection)]
    [InlineData(0, 100, 0.02, ClueKind.ConnectionPoolFull)]
    [InlineData(0, 0, 0.3, ClueKind.GcPauses)]
    [InlineData(0, 12, 0.02, null)]
    public void A_healthy_pool_gets_the_next_clue(int waiting, int fullPool, double gcShare, ClueKind? clue)
    {
        var diagnosis = Diagnose(_ => [Idle], change: EachReading(reading => reading with
        {
            WaitingForConnection = waiting,
            FullConnectionPool = fullPool,
            GcPauseShare = gcShare,
        }));

        Assert.Equal(clue, diagnosis.Clues.SingleOrDefault()?.Kind);
    }

    [Theory]
    [InlineData(0.6, Verdict.NotStarved)]
    [InlineData(0.02, Verdict.Blocking)]
    public void Threads_that_sleep_through_garbage_collections_are_not_blocked(double gcShare, Verdict verdict)
    {
        var change = EachReading(reading => reading with { GcPauseShare = gcShare });

        Assert.Equal(verdict, Diagnose(_ => [Unclear, Unclear], asleep: true, change: change).Verdict);
    }

    [Theory]
    [InlineData("App.Jobs.Send Hangfire.Worker.Execute", VerdictReason.WorksOnOwnThreads)]
    [InlineData("App.Jobs.Loop", VerdictReason.NoWork)]
    public void A_worker_that_is_busy_on_its_own_threads_has_a_healthy_pool(string frames, VerdictReason reason)
    {
        var worker = Stack(Sleep + frames);

        Assert.Equal(reason, Diagnose(_ => [Idle, worker], completed: 0).Facts.Reason);
    }

    [Theory]
    [InlineData(0.5, Verdict.Blocking)]
    [InlineData(1.0, Verdict.NotStarved)]
    public void A_few_threads_asleep_in_a_library_among_many_that_run_wait_for_the_CPU_if_that_is_full(
        double machineCpu,
        Verdict verdict)
    {
        var diagnosis = Diagnose(_ => [.. Enumerable.Repeat(Unclear, 7)], change: recording =>
        {
            var snapshots =
                recording.Snapshots.Select(each => new Snapshot(each.At, [.. each.Threads.Select(FirstTwoAsleep)]));
            var withCpu = EachReading(reading => reading with { MachineCpu = machineCpu });
            return withCpu(recording with { Snapshots = [.. snapshots] });
        });

        Assert.Equal(verdict, diagnosis.Verdict);

        static ThreadStack FirstTwoAsleep(ThreadStack thread) => thread with { Facts = new(thread.ThreadId < 2, null) };
    }
}
