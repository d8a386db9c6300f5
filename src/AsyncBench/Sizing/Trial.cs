using AsyncBench.Common;
using AsyncBench.Common.CommandLine;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;
using AsyncBench.Servers;

namespace AsyncBench.Sizing;

/// <summary>For <c>size --measure</c>, runs the workload as it is, with the minimum raised, and async.</summary>
internal sealed class Trial(Workload workload, TimeSpan duration, int firstMinimum)
{
    public static readonly TimeSpan DefaultDuration = TimeSpan.FromMinutes(2);

    private const int MaxRaises = 3;
    private const double RaiseFactor = 1.5;

    /// <summary>
    /// The three runs share the machine while each of its cores gets at most this many requests a second, about a tenth
    /// of its time.
    /// </summary>
    private const double RatePerCoreSideBySide = 1000;

    private const string AsItIs = "as it is";
    private const string Async = "async";

    /// <summary>Every phase gets the same random arrivals.</summary>
    public Scenario Scenario
    {
        get
        {
            var together = 3 * workload.Rate <= RatePerCoreSideBySide * Environment.ProcessorCount;
            Phase[] phases = [LoadOn(AsItIs, "sync"), WithMinimum(firstMinimum), LoadOn(Async, "async")];
            return new Scenario
            {
                Name = "size",
                Phases = [.. phases.Select((phase, index) => phase with { WithPrevious = together && index > 0 })],
            };
        }
    }

    public RunResults Run(RunLog log, CancellationToken cancellation)
    {
        using var servers = new OwnServers(Scenario, RealDatabase.None, log);
        var runner = new ScenarioRunner(log, servers.Open);
        var minimum = firstMinimum;
        var results = runner.Run(Scenario, cancellation);
        List<SizingRun> rejected = [];
        while (rejected.Count < MaxRaises && minimum < ServerDefaults.MaxThreads && Judge(results, minimum) is false)
        {
            rejected.Add(FindRun(results, NameOf(minimum))!);
            var raised = (int)Math.Min(Math.Ceiling(minimum * RaiseFactor), ServerDefaults.MaxThreads);
            log.Tell($"A minimum of {minimum} threads failed its measurement. Measuring again with {raised}.");
            minimum = raised;

            var phase = WithMinimum(minimum);
            log.AddToPlan(phase);
            results = runner.Run(new Scenario { Phases = [phase] }, cancellation);
        }

        var measured = new SizingMeasurement(
            Judge(results, minimum),
            workload.AllowedWait.TotalMilliseconds,
            FindRun(results, AsItIs),
            Recommended: FindRun(results, NameOf(minimum)),
            FindRun(results, Async),
            rejected);
        return results with { Sizing = workload.Size(minimum, measured) };
    }

    /// <summary>Whether the minimum passed; null if the run cannot tell.</summary>
    private bool? Judge(RunResults results, int minimum)
    {
        if (!results.Complete)
        {
            return null;
        }

        if (Passes(FindRun(results, NameOf(minimum))))
        {
            return true;
        }

        // If even async requests wait too long, the machine is at fault, and more threads would prove nothing.
        return Passes(FindRun(results, Async)) ? false : null;
    }

    private static string NameOf(int minimum) => $"minimum {minimum}";

    private bool Passes(SizingRun? run) =>
        run is { Errors: 0, WorstWaitMs: { } worstMs } && worstMs <= workload.AllowedWait.TotalMilliseconds;

    private SizingRun? FindRun(RunResults results, string name) =>
        results.Phases.FirstOrDefault(phase => phase.Name == name) is { } phase ? CatchUp.Of(phase, workload) : null;

    private Phase WithMinimum(int minimum) => LoadOn(NameOf(minimum), "sync", minimum);

    private Phase LoadOn(string name, string endpoint, int? minimum = null) =>
        new()
        {
            Name = name,
            Endpoint = endpoint,
            Rate = workload.Rate,
            Arrivals = Arrivals.Poisson,
            Duration = duration,
            Drain = workload.RequestTime + Phase.DefaultDrain,
            Timeout = workload.RequestTime + duration + Phase.DefaultDrain,
            Server = new ServerSettings
            {
                Cores = workload.Cores,
                Delay = workload.RequestTime,
                MinThreads = minimum,
            },
        };
}
