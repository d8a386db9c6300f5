using AsyncBench.Core.Analysis;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;
using AsyncBench.Diagnostics.Sources.Events;
using AsyncBench.Diagnostics.Stacks;
using static AsyncBench.Tests.Diagnostics.MadeRecording;

namespace AsyncBench.Tests.Diagnostics;

public class LockTests
{
    private const string Enter = "System.Threading.Monitor.Enter_Slowpath ";

    private static readonly CallStack Searching = Stack(Enter + "App.Index.Search" + Pool);
    private static readonly CallStack WaitingForModel = Stack(Enter + "Vendor.Model.Get App.Orders.Load" + Pool);
    private static readonly CallStack BuildingModel =
        Stack("Vendor.Model.Build Vendor.Model.Get App.Orders.Load" + Pool);

    [Theory]
    [InlineData(3, "App.Index.Rebuild")]
    [InlineData(null, null)]
    public void The_holder_is_the_recorded_owner_and_never_a_bystander(int? owner, string holder)
    {
        var bystander = Stack("System.Threading.Monitor.Wait App.Index.SendDigests");
        var rebuilding = Stack(Sleep + "App.Index.Rebuild");

        var diagnosis = Diagnose(
            _ => [Searching, Searching, bystander, rebuilding], lockOwner: (_, thread) => thread < 2 ? owner : null);

        Assert.Equal(holder, diagnosis.Blockers[0].Holder?.Method);
    }

    [Theory]
    [InlineData(1, true)]
    [InlineData(2, false)]
    public void Without_an_owner_a_holder_is_probable_only_if_it_is_alone_inside(int inside, bool isNamed)
    {
        var holding = Stack(Sleep + "App.Index.Search");

        var holder = Diagnose(_ => [Searching, Searching, .. Enumerable.Repeat(holding, inside)]).Blockers[0].Holder;

        Assert.Equal(isNamed ? false : null, holder?.IsRecorded);
    }

    [Fact]
    public void A_librarys_start_up_under_a_lock_is_not_blocking_however_long_it_takes()
    {
        var diagnosis = Diagnose(
            _ => [WaitingForModel, WaitingForModel, BuildingModel],
            queue: 50,
            cpu: 1,
            lockOwner: (_, thread) => thread < 2 ? 2 : null);

        Assert.Equal(Verdict.CpuBound, diagnosis.Verdict);
    }

    [Theory]
    [InlineData(0.5, Verdict.Blocking)]
    [InlineData(1.0, Verdict.NotStarved)]
    public void A_librarys_lock_that_passes_from_thread_to_thread_is_a_blocker_unless_the_CPU_is_full(
        double machineCpu,
        Verdict verdict)
    {
        var diagnosis = Diagnose(
            index =>
                [.. Enumerable.Range(0, 3).Select(thread => thread == index % 3 ? BuildingModel : WaitingForModel)],
            lockOwner: (index, thread) => thread == index % 3 ? null : index % 3,
            change: EachReading(reading => reading with { MachineCpu = machineCpu }));

        Assert.Equal(verdict, diagnosis.Verdict);
    }

    [Theory]
    [InlineData(40, true)]
    [InlineData(30, false)]
    public void A_circle_that_never_ends_is_a_deadlock_and_fails_the_gate_even_outside_the_pool(int until, bool isOne)
    {
        CallStack[] threads = [Stack(Enter + "App.Ledger.Sell"), Stack(Enter + "App.Ledger.Refund"), Idle];

        var diagnosis =
            Diagnose(_ => threads, lockOwner: (index, thread) => index < until && thread < 2 ? 1 - thread : null);
        var results = Gates.Judge(
            Made.Results(Made.Phase("load")) with { Diagnosis = diagnosis }, [Gate.Parse("blocking")]);

        Assert.Equal(Verdict.NotStarved, diagnosis.Verdict);
        Assert.Equal(isOne ? 1 : 0, diagnosis.Deadlocks.Count);
        Assert.Equal(isOne ? GateReason.Deadlock : GateReason.Passed, results.Gates[0].Reason);
    }

    [Fact]
    public void A_deadlock_from_before_the_attach_is_suspected()
    {
        var selling = Stack(Enter + "App.Ledger.Sell" + Pool);
        var refunding = Stack(Enter + "App.Ledger.Refund" + Pool);

        var diagnosis = Diagnose(
            _ => [selling, refunding, selling, refunding], lockOwner: (_, thread) => thread < 2 ? null : thread - 2);

        var deadlock = Assert.Single(diagnosis.Deadlocks);
        Assert.Equal(["App.Ledger.Refund", "App.Ledger.Sell"], deadlock.Methods);
        Assert.True(deadlock.IsSuspected);
    }

    [Theory]
    [InlineData(10, 7, 7)]
    [InlineData(null, 7, 7)]
    [InlineData(11, 7, 21)]
    [InlineData(11, 21, 0)]
    public void From_NET_11_on_an_events_owner_is_a_managed_id(int? runtime, int inEvent, int systemId)
    {
        var ids = new OwnerIds(runtime);
        ids.Note(managedId: 7, systemId: 21);

        Assert.Equal(systemId, ids.SystemIdOf(inEvent));
    }

    [Theory]
    [InlineData(1.0, 8, false)]
    [InlineData(1.0, 40, true)]
    [InlineData(0.5, 8, true)]
    public void With_the_CPU_full_threads_must_sleep_in_native_code_for_longer(
        double machineCpu,
        int snapshots,
        bool blocks)
    {
        var diagnosis = Diagnose(
            index => index < snapshots ? [Unclear, Unclear] : [Idle],
            asleep: true,
            change: EachReading(reading => reading with { MachineCpu = machineCpu }));

        Assert.Equal(blocks, diagnosis.Verdict == Verdict.Blocking);
    }
}
