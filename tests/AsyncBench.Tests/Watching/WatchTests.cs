using System.Diagnostics;
using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Sources.Live;

namespace AsyncBench.Tests.Watching;

[Collection(nameof(Alone))]
[Slow]
public class WatchTests : Workspace
{
    [Fact]
    public void A_watch_waits_for_its_service_records_an_incident_and_goes_on_after_a_restart()
    {
        var port = OperatingSystem.IsWindows() ? $"asyncbench-{Environment.ProcessId}" : Path.Combine(Folder, "p");
        var watch = Tool("watch --out out --diagnostic-port", port);
        watch.WaitFor("Waiting for a process");
        AssertError(2, Tool("watch --out out --pid 1"), "Another watch");
        Variables["DOTNET_DiagnosticPorts"] = $"{port},nosuspend";
        Variables["DOTNET_PROCESSOR_COUNT"] = "2";
        var service = Program("Shop.Api", "--port 0");
        watch.WaitFor($"Process {service.Id} is being watched");
        Variables.Remove("DOTNET_DiagnosticPorts");

        Tool($"load {service.Url}/lambda -d 60");
        var name = watch.WaitFor(@"(incident-\S+) began").Groups[1].Value;
        service.Kill();
        watch.WaitFor("when the process exited");
        Variables["DOTNET_DiagnosticPorts"] = $"{port},nosuspend";
        var next = Program("Shop.Api", "--port 0");

        watch.WaitFor($"Process {next.Id} is being watched");
        var incident = ResultsFile.Read(Path.Combine(Out, name));
        Assert.Equal(IncidentEnd.ProcessExited, incident.Incident.End);
        Assert.Equal("Thread.Sleep", incident.Diagnosis.Blockers[0].BlockedIn);
        Assert.Contains("Work waiting for a thread", ReadOut($"{name}/report.html"));
    }

    [Fact]
    public void A_diagnosis_without_a_URL_saves_its_verdict_as_it_goes()
    {
        var service = Program("Shop.Api", "--port 0");
        Tool($"load {service.Url}/lambda -d 60");

        var run = Tool($"diagnose --pid {service.Id} --out out");

        run.WaitFor("Attached");
        Child.Until(() => Saved.Diagnosis?.Verdict >= Verdict.Blocking, run.ToString);
        Assert.False(Saved.Complete);
    }

    [Fact]
    public void A_new_process_is_left_alone_while_its_runtime_starts()
    {
        var sinceStart = Stopwatch.StartNew();
        var service = Program("Shop.Api", "--port 0");
        service.WaitFor("listening");
        using var process = Attachment.ToProcess(service.Id, CancellationToken.None);

        process.WaitUntilPastStartUp(TimeProvider.System, CancellationToken.None);

        // The system counts a process's start in ticks of 10 ms, from a boot time that it rounds.
        AssertAbove(1.5, sinceStart.Elapsed.TotalSeconds);
    }
}
