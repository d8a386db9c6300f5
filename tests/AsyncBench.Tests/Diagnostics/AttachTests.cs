using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Sources.Live;

namespace AsyncBench.Tests.Diagnostics;

[Slow]
public class AttachTests : Workspace
{
    private readonly int _port = ScriptedServer.FreePort();

    private string Url => $"http://127.0.0.1:{_port}";

    private string[] Server => Child.Command("WebServer", "--port", $"{_port}", "--no-db", "--delay", "200ms");

    [Theory]
    [InlineData("", 3)]
    [InlineData("--allow Thread.Sleep", 0)]
    public void A_command_is_started_as_a_small_pod_gated_and_ended(string allow, int exitCode)
    {
        var run = Tool(
            $"diagnose {Url}/sleep -d 3 --drain 0 --cores 1 --min-threads 17 --fail-if blocking {allow} --out out --",
            Server);

        AssertExit(exitCode, run);
        Assert.InRange(Saved.Diagnosis.Verdict, Verdict.Blocking, Verdict.Starved);
        Assert.Equal(1, Saved.Diagnosis.Process.Cores);
        Assert.Equal("WebServer", Saved.Diagnosis.Process.Name);
        Assert.InRange(Saved.Phases[0].PeakThreads.Value, 17, 60);
        Assert.Null(Processes.Find(Saved.Diagnosis.Process.Id));
        Assert.DoesNotContain("200ms", Saved.CommandLine);
    }

    [Fact]
    public void The_service_is_found_behind_dotnet_run()
    {
        var configuration = new DirectoryInfo(AppContext.BaseDirectory).Parent.Name;
        string[] command =
        [
            Server[0],
            "run",
            "--no-build",
            "-c",
            configuration,
            "--project",
            Path.Combine(Repository, "tests", "Shop.Api"),
            "--",
            "--port",
            $"{_port}",
        ];

        AssertExit(0, Tool($"diagnose {Url}/lambda -d 2 --drain 0 --out out --", command));

        Assert.Equal("Shop.Api", Saved.Diagnosis.Process.Name);
    }

    [Fact]
    public void A_started_service_does_not_outlive_a_killed_asyncbench()
    {
        Needs.Linux();
        var run = Tool($"diagnose {Url}/delay -d 100 --", Server);
        var service = int.Parse(run.WaitFor(@"Attached to process (\d+)").Groups[1].Value, provider: null);
        var children = run.Children();

        run.Kill();

        Assert.Contains(service, children);
        Child.Until(
            () => children.TrueForAll(child => Child.CommandLineOf(child) == ""),
            () => "A child is still running.");
    }

    [Fact]
    public void A_diagnostic_port_waits_for_the_process_and_leaves_it_running()
    {
        var port = OperatingSystem.IsWindows() ? $"asyncbench-{_port}" : Path.Combine(Folder, "p");
        var run = Tool($"diagnose {Url}/sleep -d 2 --drain 0 --out out --diagnostic-port", port);
        run.WaitFor("Waiting for a process");

        Variables["DOTNET_DiagnosticPorts"] = port;
        var service = Start(Server);

        AssertExit(0, run);
        Assert.InRange(Saved.Diagnosis.Verdict, Verdict.Blocking, Verdict.Starved);
        Assert.False(service.HasExited);
    }

    [Fact]
    public void A_watch_without_a_URL_refuses_Ctrl_Z_ends_with_Ctrl_C_and_gives_its_verdict()
    {
        Needs.Linux();
        var service = Start(Server);
        Tool($"load {service.Url}/sleep -d 100");
        var run = Start([
            // Refusing Ctrl+Z resumes the whole process group, which must not hold other tests' frozen servers.
            "setsid",
            "env",
            "--default-signal=INT,TSTP",
            .. Child.Command("asyncbench", $"diagnose --pid {service.Id} --out out".Split(' ')),
        ]);

        run.WaitFor(@"\d+ threads, queue");
        run.Signal("TSTP");
        run.WaitFor("Not suspended");
        run.Signal("INT");

        AssertExit(0, run);
        Assert.True(Saved.Complete);
        Assert.InRange(Saved.Diagnosis.Verdict, Verdict.Blocking, Verdict.Starved);
        var phase = Assert.Single(Saved.Phases);
        Assert.Equal(0, phase.Due);
        Assert.Null(phase.RequestsPerSecond);
        Assert.False(service.HasExited);
    }

    [Fact]
    public void What_was_measured_is_kept_when_the_target_dies()
    {
        var service = Start(Server);
        var run = Tool($"diagnose {service.Url}/sleep --pid {service.Id} -d 100 --interval 6s --out out");

        run.WaitFor(@"\d+ threads, ");
        service.Kill();

        AssertError(1, run, $"Process {service.Id} exited while it was watched");
        Assert.False(Saved.Complete);
        Assert.InRange(Saved.Diagnosis.Verdict, Verdict.Blocking, Verdict.Starved);
        Assert.Equal("Thread.Sleep", Saved.Diagnosis.Blockers[0].BlockedIn);
    }

    [Fact]
    public void Each_reason_not_to_attach_has_its_own_message()
    {
        Needs.Linux();
        var name = $"twin{_port}";
        File.CreateSymbolicLink(Path.Combine(Folder, name), Needs.Program("sleep"));
        var twins = new[] { Start(Path.Combine(Folder, name), "100"), Start(Path.Combine(Folder, name), "100") };
        var closed = Own(new Child(Server, new Dictionary<string, string> { ["DOTNET_EnableDiagnostics"] = "0" }));
        Assert.Equal(_port, closed.Port);

        AssertError(1, Tool($"diagnose --pid {int.MaxValue}"), "There is no process");
        AssertError(1, Tool("diagnose --process no-such-name"), "No process is named");
        AssertError(1, Tool($"diagnose --pid {twins[0].Id}"), "is not a .NET process");
        AssertError(1, Tool($"diagnose --pid {closed.Id}"), "has diagnostics turned off");
        AssertError(2, Tool($"diagnose --process {name}"), "2 processes", $"{twins[0].Id}", $"{twins[1].Id}");
        AssertError(1, Tool($"diagnose {Url} --", Server), "already listens");
        AssertError(1, Tool("diagnose -- false"), "exited with code 1");
        AssertError(2, Tool("diagnose -- no-such-program"), "Cannot start 'no-such-program'");
        AssertError(2, Tool("diagnose --pid 1 --cores 2"), "need -- COMMAND");
        AssertError(2, Tool($"diagnose {Url}"), "Name the process in one way");
    }
}
