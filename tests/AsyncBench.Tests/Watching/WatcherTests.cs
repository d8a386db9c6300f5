using System.Text.Json.Nodes;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;
using AsyncBench.Diagnosing;
using AsyncBench.Diagnostics.Sources.Symbols;
using AsyncBench.Diagnostics.Stacks;
using AsyncBench.Watching;
using static AsyncBench.Tests.Diagnostics.MadeRecording;

namespace AsyncBench.Tests.Watching;

[Collection(nameof(Alone))]
public class WatcherTests : Workspace
{
    private static readonly CallStack Logging = Stack(Sleep + "App.Audit.Write" + Pool);

    private readonly ManualTime _time = new();
    private readonly List<string> _printed = [];
    private SimulatedService _service;
    private IncidentStore _store;
    private Watcher _watcher;

    private List<RunResults> Incidents =>
        [.. Directory.GetDirectories(Out).Select(ResultsFile.Read).OrderBy(results => results.Incident.Number)];

    [Fact]
    public void Each_incident_is_saved_once_with_its_lead_up_and_the_index_groups_them()
    {
        StartWatch();

        Pass(100);
        foreach (var (stack, seconds) in new[] { (Sleeping, 2), (Logging, 30), (Sleeping, 200) })
        {
            Pass(seconds, stack);
            Pass(20);
        }

        Assert.Equal(
            ["App.Orders.Load", "App.Audit.Write", "App.Orders.Load"],
            Incidents.Select(results => results.Diagnosis.Blockers.Single().Method));
        Assert.All(Incidents, results => Assert.Equal(IncidentEnd.Recovered, results.Incident.End));
        Assert.InRange(Incidents[0].Phases[0].Samples.TakeWhile(sample => sample.QueueLength == 0).Count(), 60, 75);
        Assert.InRange(Incidents[2].Incident.Seconds, 197, 203);
        Assert.Equal(["start", "end", "start", "end", "start", "end"], Events());
        Assert.Contains("2 incidents: App.Orders.Load", ReadOut("index.html"));
    }

    [Fact]
    public void A_healthy_service_is_not_sampled_and_one_with_a_standing_queue_only_now_and_then()
    {
        StartWatch();

        Pass(600);
        Assert.Equal(0, _service.SecondsSampled);
        Pass(600, queue: 5);

        Assert.InRange(_service.SecondsSampled, 1, 150);
        Assert.Empty(_printed);
    }

    [Fact]
    public void A_watch_that_is_killed_and_comes_back_goes_on_with_the_same_incident_or_ends_it()
    {
        StartWatch();
        Pass(10, Sleeping);

        StartWatch();
        Pass(10, Sleeping);
        StartWatch();
        Pass(30);

        Assert.Equal(IncidentEnd.WatchStopped, Assert.Single(Incidents).Incident.End);
        Assert.Equal(["start", "end"], Events());
    }

    [Fact]
    public void Only_its_own_oldest_incidents_are_deleted_even_if_the_clock_is_set_back()
    {
        StartWatch(keep: 2);
        Pass(5, Sleeping);
        Pass(10);
        var first = Directory.GetDirectories(Out).Single();
        var copy = Directory.CreateDirectory($"{first}-copy").FullName;
        File.Copy(Path.Combine(first, ResultsFile.Name), Path.Combine(copy, ResultsFile.Name));
        File.WriteAllText(Path.Combine(first, "notes.txt"), "mine");

        for (var count = 0; count < 3; count++)
        {
            _time.Start -= TimeSpan.FromDays(1);
            StartWatch(keep: 2);
            Pass(5, Logging);
            Pass(10);
        }

        Assert.Equal(["notes.txt"], Directory.GetFiles(first).Select(Path.GetFileName));
        Directory.Delete(first, recursive: true);
        Assert.Equal([1, 3, 4], Incidents.Select(results => results.Incident.Number));
    }

    [Fact]
    public void What_cannot_be_written_is_saved_later()
    {
        Needs.Linux();
        StartWatch();
        Directory.Move(Out, $"{Out}-away");
        File.WriteAllText(Out, "in the way");

        Pass(5, Sleeping);
        Pass(10);
        File.Delete(Out);
        Directory.Move($"{Out}-away", Out);
        Pass(1);

        Assert.Single(_printed, line => line.StartsWith("Cannot save", StringComparison.Ordinal));
        Assert.Equal(IncidentEnd.Recovered, Assert.Single(Incidents).Incident.End);
        Assert.Equal(["start", "end"], Events());
    }

    [Fact]
    [Slow]
    public void Memory_is_flat_over_thirty_days()
    {
        StartWatch(keep: 3);
        List<long> bytesByDay = [];

        for (var day = 0; day < 30; day++)
        {
            Pass(86_400);
            Pass(4, Sleeping);
            Pass(10);
            _printed.Clear();
            bytesByDay.Add(GC.GetTotalMemory(forceFullCollection: true));
        }

        Assert.InRange(bytesByDay[^1] - bytesByDay[4], long.MinValue, 2_000_000);
    }

    [Fact]
    public void Dynamic_methods_are_forgotten_once_they_have_been_unloaded_for_long()
    {
        var symbols = new SymbolTable();
        var method = new CompiledMethod(100, 10, "dynamicClass", "Old", 0, 0);
        symbols.Add(new Sighting(method, TimeSpan.FromSeconds(1), IsLoad: true));
        symbols.Add(new Sighting(method, TimeSpan.FromSeconds(2), IsLoad: false) { IsUnload = true });
        symbols.Add(new Sighting(method with { Name = "New" }, TimeSpan.FromSeconds(3), IsLoad: true));

        symbols.ForgetBefore(TimeSpan.FromSeconds(9));

        Assert.Equal(1, symbols.MapAddresses().LoadsBefore(TimeSpan.MaxValue));
        Assert.Equal("New", symbols.MapAddresses().MethodAt(105, TimeSpan.FromSeconds(10)).Name);
    }

    /// <summary>Any watch before it is dropped as if it had been killed.</summary>
    private void StartWatch(int keep = 100)
    {
        _store?.Dispose();
        var plan = new RunPlan(Launcher.Watch, "asyncbench watch", new Scenario { Phases = [Phase.Watching(null)] });
        var log = new RunLog(plan, notice => _printed.Add(((RunEvent.Notice)notice).Message), _time);
        _store = Own(new IncidentStore(Out, keep, log));
        _service = Own(new SimulatedService(_time));
        _watcher = new Watcher(_service, _store, new Blame([], []), _time);
    }

    private void Pass(int seconds, CallStack blockedIn = null, int queue = 0)
    {
        _service.Stack = blockedIn ?? Idle;
        _service.QueueLength = blockedIn is null ? queue : 50;
        for (var second = 0; second < seconds; second++)
        {
            _service.PassSecond();
            _watcher.Step();
            _store.Tidy();
        }
    }

    private IEnumerable<string> Events() =>
        File.ReadLines(Path.Combine(Out, "incidents.jsonl")).Select(line => (string)JsonNode.Parse(line)["event"]);
}
