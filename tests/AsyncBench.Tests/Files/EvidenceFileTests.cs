using System.Diagnostics.Tracing;
using System.Text;
using AsyncBench.Core.Results;
using Microsoft.Diagnostics.NETCore.Client;

namespace AsyncBench.Tests.Files;

[Slow]
public class EvidenceFileTests : Workspace
{
    [Fact]
    public void A_dump_shows_the_deadlock_and_the_queue_and_nothing_of_the_heap()
    {
        Variables["DOTNET_PROCESSOR_COUNT"] = "2";
        var service = Program("Shop.Api", "--port 0 --key in-the-heap");
        Tool($"load {service.Url}/deadlock -d 60").WaitFor("req/sec");
        new DiagnosticsClient(service.Id).WriteDump(DumpType.WithHeap, Path.Combine(Folder, "dump"));

        var run = Tool("diagnose dump --fail-if blocking --out out");

        AssertExit(3, run);
        Assert.Equal(Verdict.Starved, Saved.Diagnosis.Verdict);
        Assert.Equal(["Shop.Api.Ledger.Refund", "Shop.Api.Ledger.Sell"], Saved.Diagnosis.Deadlocks.Single().Methods);
        Assert.StartsWith("Ledger.cs:", Saved.Diagnosis.Blockers[0].Source);
        AssertNowhere("in-the-heap", run);
        CutShort("dump", length: 100_000);
        AssertError(2, Tool("diagnose dump"), "cut short or damaged", "dotnet-dump analyze");
    }

    [Fact]
    public void A_trace_gives_the_blocker_or_the_command_that_records_what_it_lacks()
    {
        var service = Program("Shop.Api", "--port 0");
        Tool($"load {service.Url}/orders/generic -c 10 -d 60").WaitFor("== ");
        Trace(service, "samples", "Microsoft-DotNETCore-SampleProfiler", TimeSpan.FromSeconds(1.5));
        Trace(service, "other", "System.Runtime", TimeSpan.Zero);

        AssertExit(0, Tool("diagnose samples --out out"));

        Assert.Equal("Shop.Data.Repository.Find", Saved.Diagnosis.Blockers[0].Method);
        AssertError(2, Tool("diagnose other"), "has no samples", "dotnet-trace collect");
        CutShort("samples", new FileInfo(Path.Combine(Folder, "samples")).Length / 2);
        AssertError(2, Tool("diagnose samples"), "dotnet-trace collect");
    }

    [Fact]
    public void Text_from_PowerShell_is_read_and_a_foreign_file_is_refused()
    {
        File.WriteAllText(
            Path.Combine(Folder, "a.json"), StackTextTests.Threads(StackTextTests.Sos, 3), Encoding.Unicode);
        File.WriteAllBytes(Path.Combine(Folder, "a.zip"), [(byte)'P', (byte)'K', 3, 4]);
        Write("notes.txt", "The site is slow.");

        AssertExit(3, Tool("diagnose a.json --fail-if blocking --out out"));

        AssertError(2, Tool("diagnose a.json --pid 1"), "leave out the process");
        AssertError(2, Tool("diagnose a.zip"), "Unpack it");
        AssertError(2, Tool("diagnose notes.txt"), "is no dump or .nettrace");
    }

    private void Trace(Child service, string name, string provider, TimeSpan length)
    {
        using var file = File.Create(Path.Combine(Folder, name));
        using var session = new DiagnosticsClient(service.Id)
            .StartEventPipeSession(new EventPipeProvider(provider, EventLevel.Informational));
        var copying = session.EventStream.CopyToAsync(file);
        Thread.Sleep(length);
        session.Stop();
        copying.Wait();
    }

    private void CutShort(string name, long length)
    {
        using var file = File.OpenWrite(Path.Combine(Folder, name));
        file.SetLength(length);
    }
}
