using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Analysis.Scans;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Stacks;
using static AsyncBench.Tests.Diagnostics.MadeRecording;

namespace AsyncBench.Tests.Scanning;

/// <summary>
/// Two endpoints with twenty requests each, one every 100 ms from the second second on, of 50 ms each.
/// </summary>
public class ScanAnalysisTests
{
    private const string Wait = "System.Threading.Monitor.Wait System.Threading.Tasks.Task.Wait ";

    [Fact]
    public void A_wait_in_one_request_of_ten_is_shared_among_all_but_the_first()
    {
        var scan = Scan(Sleeping, [2.51, 3.51]);

        Assert.Equal([("/a", true), ("/b", false)], scan.Endpoints.Select(each => (each.Path, each.Blocks)));
        Assert.Equal(20.0 / 19, scan.Endpoints[0].BlockedMsPerRequest.Value, tolerance: 0.001);
    }

    [Theory]
    [InlineData(0.5, 2.51, 2.71, 4.51, 4.71)]
    [InlineData(2.51, 3.77, 5.01)]
    public void A_timer_is_background_and_is_blamed_on_no_endpoint(params double[] seconds)
    {
        var scan = Scan(Sleeping, seconds);

        Assert.Equal((Verdict.NotStarved, "App.Orders.Load"), (scan.Verdict, scan.Background.Single().Method));
        Assert.DoesNotContain(scan.Endpoints, endpoint => endpoint.Blocks);
    }

    [Theory]
    [InlineData("App.Orders.Load", Verdict.Blocking)]
    [InlineData("Vendor.Db.Connect App.Orders.Load", Verdict.NotStarved)]
    public void A_first_request_alone_counts_only_if_the_application_made_the_wait(string frames, Verdict verdict)
    {
        var scan = Scan(Stack(Sleep + frames + Pool), [2.01]);

        Assert.Equal((verdict, true), (scan.Verdict, scan.Endpoints[0].IsFirstRequestOnly));
    }

    [Theory]
    [InlineData(9, 1, Verdict.Blocking)]
    [InlineData(3, 7, Verdict.NotStarved)]
    public void Native_code_blocks_only_if_its_thread_was_asleep(int asleep, int awake, Verdict verdict) =>
        Assert.Equal(verdict, Scan(Unclear, [2.11, 2.21, 2.31], new Sampling(10, asleep, awake)).Verdict);

    [Fact]
    public void A_wait_for_a_task_that_only_yields_is_found()
    {
        var yielding = Stack("System.Threading.Tasks.Task.InternalWaitCore App.Orders.Load" + Pool);

        Assert.Equal(Verdict.Blocking, Scan(yielding, [2.11, 2.21], new Sampling(4, Asleep: 0, Awake: 4)).Verdict);
    }

    [Fact]
    public void A_scan_that_reached_nothing_has_no_verdict() =>
        Assert.Equal(VerdictReason.NoEndpointReached, Scan(Idle, [], isReached: false).Facts.Reason);

    [Theory]
    [InlineData(Wait + "App.Orders.Load xunit.Runner.Run", true)]
    [InlineData(Wait + "Vendor.Db.Query App.Orders.Load", true)]
    [InlineData(Wait + "Vendor.Db.QueryAsync App.Orders.Load", false)]
    [InlineData(Wait + "xunit.Fake.Get App.Orders.Load", false)]
    [InlineData(Wait + "Vendor.Db.Query", false)]
    [InlineData(Wait + "App.Seeder.StartAsync xunit.Runner.Run", false)]
    [InlineData("System.Threading.Monitor.Enter App.Orders.Load", false)]
    public void In_a_test_run_only_the_applications_own_blocking_counts(string frames, bool isBlocker)
    {
        var recording = RecordingOf(Stack(frames + Pool), [1], new Sampling(10, 0, 0));

        var scan = CommandAnalyzer.Analyze([recording], hasMissedProcess: false, allowed: []);

        Assert.Equal(isBlocker ? Verdict.Blocking : Verdict.NotStarved, scan.Verdict);
    }

    [Theory]
    [InlineData("App.Map (lambda) -> Task.Wait on GET /orders/{id}", "GET /orders/7", true)]
    [InlineData("App.Map (lambda) -> Task.Wait on GET /orders/{id}", "GET /orders/*", true)]
    [InlineData("App.Map (lambda) -> Task.Wait on GET /orders/{id}", "GET /carts/{id}", false)]
    [InlineData("App.Map (lambda) -> Task.Wait on GET /orders", "GET /orders/7", false)]
    [InlineData("App.Map (lambda) -> Thread.Sleep", "GET /orders", false)]
    [InlineData("App.Map -> Task.Wait", "GET /orders", false)]
    public void An_allow_entry_covers_its_own_method_wait_and_route_alone(string entry, string route, bool covers) =>
        Assert.Equal(covers, AllowEntry.Parse(entry).Covers("App.Map (lambda)", "Task.Wait", [route]));

    private static Diagnosis Scan(CallStack stack, double[] seconds, Sampling sampling = null, bool isReached = true)
    {
        ScannedEndpoint[] endpoints = [new("GET", "/a"), new("GET", "/b")];
        var visits = Enumerable.Range(0, 40).Select(index => new Visit(index / 20, Range(2 + (index / 10.0), 0.05)));
        var analyzer = new EndpointAnalyzer(
            [.. endpoints.Select(each => each with { Requests = 20, Reached = isReached })], [.. visits], Range(0, 8));
        return analyzer.Analyze(RecordingOf(stack, seconds, sampling ?? new Sampling(10, 0, 0)), allowed: []);
    }

    private static Recording RecordingOf(CallStack stack, double[] seconds, Sampling sampling) =>
        new(new WatchedProcess(1, "App", null, null, null))
        {
            Waits = [.. seconds.Select(at => new RecordedWait(1, Range(at, 0.01), stack) { Sampling = sampling })],
            Traffic = [new RouteTraffic(Range(0, 8), "GET /a", 40)],
            HasApplicationCode = true,
        };

    private static TimeRange Range(double from, double seconds) =>
        new(TimeSpan.FromSeconds(from), TimeSpan.FromSeconds(from + seconds));
}
