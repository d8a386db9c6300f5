using AsyncBench.Core.Load;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Running;

/// <summary>Runs a scenario's phases. A fault or an interruption ends the run, but loses nothing.</summary>
public sealed class ScenarioRunner(RunLog log, OpenTarget open)
{
    public RunResults Run(Scenario scenario, CancellationToken cancellation) =>
        log.Complete(() => RunGroups(scenario, cancellation), cancellation);

    private void RunGroups(Scenario scenario, CancellationToken cancellation)
    {
        // Repeats are interleaved, so that a noisy half minute falls on all phases alike.
        var leadIn = scenario.LeadIn;
        for (var repeat = 1; repeat <= log.Plan.Repeats; repeat++)
        {
            foreach (var phases in scenario.Groups())
            {
                // Most groups are one phase. The phases of a larger one run at the same time.
                using var group = new PhaseGroup(log);
                group.Open(phases, repeat, open, cancellation);
                group.LeadIn(leadIn, cancellation);
                group.RunEach(RunPhase, cancellation);
                leadIn = TimeSpan.Zero;
            }
        }
    }

    private static void RunPhase(PhaseMonitor monitor, CancellationToken cancellation)
    {
        if (monitor.Target.Load is not (var request, var address))
        {
            monitor.Begin();
            monitor.Watch(cancellation);
            return;
        }

        ClientWarmUp.Run(monitor.Phase, request.UsesTls);
        monitor.Begin();
        using (var load = new LoadRun(monitor.Phase, request, address, seed: monitor.Repeat))
        {
            load.Start();
            monitor.Follow(load, request.Url, cancellation);
        }

        monitor.Pause(cancellation);
    }
}
