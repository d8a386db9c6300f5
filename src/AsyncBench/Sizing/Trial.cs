using AsyncBench.Common.Hosting;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;
using AsyncBench.Servers;

namespace AsyncBench.Sizing;

/// <summary>
/// <c>size --measure</c>: the workload on cold servers as it is, with the recommended minimum, and async.
/// </summary>
internal sealed class Trial(Workload workload, TimeSpan duration, int firstMinimum)
{
    public static readonly TimeSpan DefaultDuration = TimeSpan.FromMinutes(2);

    private const int MostRaises = 3;
    private const double Raise = 1.5;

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
            Phase[] phases = [Load(AsItIs, "sync"), WithMinimum(firstMinimum), Load(Async, "async")];
            return new Scenario
            {
                Name = "size",
                Phases = [.. phases.Select((phase, index) => phase with { WithPrevious = together && index > 0 })],
            };
        }
    }

    public RunResults Run(ScenarioRunner runner, CancellationToken cancellation)
    {
        using var servers = new OwnServers(Scenario, postgres: null, runner.Tell);
        var minimum = firstMinimum;
        var results = runner.Run(servers.Open, cancellation);
        List<SizingRun> rejected = [];

        // If even async requests wait too long, the machine is at fault, and more threads would prove nothing.
        while (
            results.Complete
            && Passes(Find(results, Async))
            && Find(results, NameOf(minimum)) is { } failed
            && !Passes(failed)
            && rejected.Count < MostRaises
            && minimum < Flag.MaxThreads
        )
        {
            rejected.Add(failed);
            minimum = (int)Math.Min(Math.Ceiling(minimum * Raise), Flag.MaxThreads);
            runner.Tell(
                $"A minimum of {failed.MinThreads} threads failed its measurement. Measuring again with {minimum}."
            );
            results = runner.RunAnother(WithMinimum(minimum), servers.Open, cancellation);
        }

        var (recommended, control) = (Find(results, NameOf(minimum)), Find(results, Async));
        var passed =
            !results.Complete ? null
            : Passes(recommended) ? true
            : Passes(control) ? false
            : (bool?)null;
        var measured = new SizingMeasurement(
            passed,
            workload.AllowedWait.TotalMilliseconds,
            Find(results, AsItIs),
            recommended,
            control,
            rejected
        );
        return results with { Sizing = workload.Size(minimum, measured) };
    }

    private static string NameOf(int minimum) => $"minimum {minimum}";

    private bool Passes(SizingRun? run) =>
        run is { Errors: 0 } && run.WorstWaitMs <= workload.AllowedWait.TotalMilliseconds;

    private SizingRun? Find(RunResults results, string name) =>
        results.Phases.FirstOrDefault(phase => phase.Name == name) is { } phase ? CatchUp.Of(phase, workload) : null;

    private Phase WithMinimum(int minimum) => Load(NameOf(minimum), "sync", minimum);

    private Phase Load(string name, string endpoint, int? minimum = null) =>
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
