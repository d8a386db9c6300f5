using System.Net.Sockets;
using System.Reflection;
using AsyncBench.Common.Probing;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Analysis;
using AsyncBench.Core.Load;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;
using AsyncBench.Diagnostics.Sources.Events;
using AsyncBench.Diagnostics.Sources.Live;

namespace AsyncBench.Tests.Systems;

/// <summary>Feeds in what Windows and macOS are documented to do.</summary>
public class WindowsTests
{
    [Theory]
    [InlineData(true, 2, 2.0)]
    [InlineData(false, 2, 0.25)]
    [InlineData(null, 16, 2.0)]
    [InlineData(null, 2, null)]
    public void The_CPU_counter_is_a_share_of_the_machine_on_Windows(bool? isWindows, int cores, double? expected) =>
        Assert.Equal(expected, EventCounterReader.CpuCores(percent: 12.5, isWindows, cores, machineCores: 16));

    [Theory]
    [InlineData("dotnet", true)]
    [InlineData("w3wp", true)]
    [InlineData("iisexpress", true)]
    [InlineData("devenv", false)]
    public void A_host_goes_by_the_name_of_its_main_assembly(string program, bool expected) =>
        Assert.Equal(expected, Processes.HasName("shop.api", program, () => "Shop.Api"));

    [Fact]
    public void A_process_names_its_main_assembly_without_a_command_line()
    {
        var expected = Assembly.GetEntryAssembly().GetName().Name;

        Assert.Equal(expected, Processes.AskForMainAssembly(Environment.ProcessId));
    }

    [Theory]
    [InlineData("dotnet", true)]
    [InlineData("Shop.Api", false)]
    public void The_SDK_is_told_without_its_path(string program, bool isSdk) =>
        Assert.Equal(isSdk, new ProcessInfo(1, @"""C:\Program Files\dotnet\dotnet.exe"" run", program, "10.0").IsSdk);

    [Fact]
    public void The_tables_of_listeners_give_ports_and_their_processes()
    {
        byte[] one = [1, 0, 0, 0];
        byte[] listening = [2, 0, 0, 0];
        byte[] port = [0x13, 0x88, 0, 0];
        var id = BitConverter.GetBytes(70_000);
        byte[] ip4 = [.. one, .. listening, 127, 0, 0, 1, .. port, .. new byte[8], .. id, .. new byte[100]];
        byte[] ip6 = [.. one, .. new byte[20], .. port, .. new byte[24], .. listening, .. id];

        Assert.Equal([(70_000, 5000)], PortOwners.InWindowsTable(ip4, AddressFamily.InterNetwork));
        Assert.Equal([(70_000, 5000)], PortOwners.InWindowsTable(ip6, AddressFamily.InterNetworkV6));
    }

    [Theory]
    [InlineData(97, 10)]
    [InlineData(2_100, 300)]
    [InlineData(19_000, 300)]
    public void The_timer_yields_for_a_tenth_of_a_core_at_most(int alarmsPerSecond, int meanMicrosecondsLate)
    {
        var plan = new WindowsSleepPlan();
        var step = WindowsSleepPlan.TimerStep.Ticks;
        var yieldTime = TimeSpan.FromMicroseconds(5);
        TimeSpan now = default, yielded = default, late = default;

        for (var alarm = 1; alarm <= alarmsPerSecond; alarm++)
        {
            var due = TimeSpan.FromSeconds((double)alarm / alarmsPerSecond);
            while (now < due)
            {
                var sleep = plan.Next(now, due - now);
                var nextStep = TimeSpan.FromTicks(((now + sleep).Ticks + step - 1) / step * step);
                now = sleep > TimeSpan.Zero ? nextStep : now + yieldTime;
                yielded += sleep > TimeSpan.Zero ? TimeSpan.Zero : yieldTime;
            }

            late += now - due;
        }

        Assert.InRange(yielded / now, 0, 0.101);
        Assert.InRange(late.TotalMicroseconds / alarmsPerSecond, 0, meanMicrosecondsLate);
    }

    [Theory]
    [InlineData(40, false, false)]
    [InlineData(null, true, false)]
    [InlineData(null, false, true)]
    public void Refusals_end_a_run_only_once_the_server_shows_no_life(int? threads, bool holdsRequests, bool givesUp)
    {
        var reachability = new Reachability(new Uri("http://127.0.0.1:9"));
        var refused = new Tally { Failures = { [Failure.Refused] = 100 } };

        reachability.Add(new Sample { Seconds = 1, LengthSeconds = 1, Threads = threads }, refused, holdsRequests);
        reachability.Add(new Sample { Seconds = 9, LengthSeconds = 1, Threads = threads }, refused, holdsRequests);

        var fault = Record.Exception(reachability.ThrowIfConnectsKeepFailing);
        Assert.Equal(givesUp, fault?.Message.Contains("too starved to accept") == true);
    }

    [Fact]
    public void A_sleep_that_follows_the_coarse_clock_is_doubted()
    {
        var first = new ProbeReading { Seconds = 0, Threads = 2, QueueLength = 0, DelayMs = 10, TimerWaits = new() };
        var record = new PhaseRecord(new Phase(), Repeat: 1, Endpoint.Find("sleep"), first)
        {
            Last = first with { TimerWaits = new TimeTotal(100, 1560) },
        };

        Assert.Contains(new Doubt(DoubtKind.TimerOff, 15.6, 10), PhaseAnalysis.Summarize(record).DoubtKinds);
    }
}
