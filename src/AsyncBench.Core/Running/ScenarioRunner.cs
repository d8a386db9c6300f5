using AsyncBench.Common.Hosting;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Running;

/// <summary>
/// Runs a scenario's phases and keeps their results. A fault or an interruption ends the run, but loses nothing.
/// </summary>
public sealed class ScenarioRunner(RunPlan plan, Action<RunEvent> post)
{
    private volatile Progress _progress = new([], []);

    private volatile RunResults _start = new()
    {
        FormatVersion = RunResults.CurrentFormat,
        Complete = false,
        StartedAt = DateTimeOffset.Now,
        Launcher = plan.Launcher,
        CommandLine = plan.CommandLine,
        Environment = RunEnvironment.Current,
        Scenario = plan.Scenario.WithoutSecrets(),
        Repeats = plan.Repeats,
        Phases = [],
    };

    /// <summary>The results so far, for any thread.</summary>
    public RunResults Snapshot() => _start with { Phases = _progress.Results() };

    public void Tell(string message) => post(new RunEvent.Notice(message));

    // Repeats are interleaved, so that a noisy half minute falls on all phases alike.
    public RunResults Run(OpenTarget open, CancellationToken cancellation) =>
        Run(
            Enumerable
                .Range(1, plan.Repeats)
                .SelectMany(repeat => plan.Scenario.Groups().Select(group => (group, repeat))),
            plan.Scenario.LeadIn,
            open,
            cancellation
        );

    /// <summary>Adds a phase that the results so far call for.</summary>
    public RunResults RunAnother(Phase phase, OpenTarget open, CancellationToken cancellation)
    {
        _start = _start with
        {
            Scenario = (_start.Scenario with { Phases = [.. _start.Scenario.Phases, phase] }).WithoutSecrets(),
        };
        return Run([([phase], 1)], leadIn: TimeSpan.Zero, open, cancellation);
    }

    private RunResults Run(
        IEnumerable<(List<Phase> Group, int Repeat)> steps,
        TimeSpan leadIn,
        OpenTarget open,
        CancellationToken cancellation
    )
    {
        try
        {
            foreach (var (group, repeat) in steps)
            {
                RunTogether(group, repeat, leadIn, open, cancellation);
                leadIn = TimeSpan.Zero;
            }

            return Snapshot() with
            {
                Complete = true,
            };
        }
        catch (Exception) when (cancellation.IsCancellationRequested)
        {
            return Snapshot() with { Interrupted = true };
        }
        catch (UserException fault) when (fault.ExitCode == ExitCode.CouldNotMeasure)
        {
            return Snapshot() with { Fault = fault.Message };
        }
    }

    private void RunTogether(
        List<Phase> group,
        int repeat,
        TimeSpan leadIn,
        OpenTarget open,
        CancellationToken cancellation
    )
    {
        List<Target> targets = [];
        List<PhaseRunner> runners = [];
        using var failure = CancellationTokenSource.CreateLinkedTokenSource(cancellation);
        try
        {
            OpenFiles.Require(
                "The client",
                group.Sum(phase => phase.Rate is null ? phase.MaxWorkers : 1),
                OpenFiles.Limit
            );
            foreach (var phase in group)
            {
                targets.Add(open(phase, cancellation));
                runners.Add(new PhaseRunner(phase, repeat, targets[^1], plan.Interval, post));
            }

            runners[0].Idle(leadIn, _ => { }, cancellation);
            _progress = _progress with { Running = runners };
            Task.WhenAll(
                    runners.Select(runner =>
                        Task.Factory.StartNew(
                            () => RunOrCancelOthers(runner, failure),
                            failure.Token,
                            TaskCreationOptions.LongRunning,
                            TaskScheduler.Default
                        )
                    )
                )
                .GetAwaiter()
                .GetResult();
        }
        finally
        {
            _progress = new Progress(_progress.Results(), []);
            targets.ForEach(target => target.Dispose());
        }
    }

    private static void RunOrCancelOthers(PhaseRunner runner, CancellationTokenSource failure)
    {
        try
        {
            runner.Run(failure.Token);
        }
        catch (UserException)
        {
            failure.Cancel();
            throw;
        }
    }

    private sealed record Progress(IReadOnlyList<PhaseResult> Done, IReadOnlyList<PhaseRunner> Running)
    {
        public List<PhaseResult> Results() =>
            [.. Done, .. Running.Select(runner => runner.Snapshot()).OfType<PhaseResult>()];
    }
}
