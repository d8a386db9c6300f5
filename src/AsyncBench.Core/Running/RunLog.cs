using AsyncBench.Common;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Running;

/// <summary>Holds the results so far, and posts the events of a run to whoever shows them. Thread-safe.</summary>
public sealed class RunLog(RunPlan plan, Action<RunEvent> post, TimeProvider time)
{
    private readonly DateTimeOffset _startedAt = time.GetLocalNow();
    private readonly Lock _gate = new();
    private readonly List<PhaseResult> _finished = [];
    private readonly List<PhaseMonitor> _running = [];
    private Scenario _scenario = plan.Scenario;

    public RunPlan Plan => plan;

    public TimeProvider Time => time;

    public void Post(RunEvent happened) => post(happened);

    public void Tell(string message) => post(new RunEvent.Notice(message));

    /// <summary>Adds a phase that was not planned, but that the results so far call for.</summary>
    public void AddToPlan(Phase phase)
    {
        lock (_gate)
        {
            _scenario = _scenario with { Phases = [.. _scenario.Phases, phase] };
        }
    }

    /// <summary>Does a run's work. A fault or an interruption ends it, but loses nothing.</summary>
    public RunResults Complete(Action work, CancellationToken cancellation)
    {
        try
        {
            work();
            return Snapshot() with { Complete = true };
        }
        catch (Exception) when (cancellation.IsCancellationRequested)
        {
            return Snapshot() with { Interrupted = true };
        }
        catch (UserException fault) when (!fault.IsBadInput)
        {
            return Snapshot() with { Fault = fault.Message };
        }
    }

    /// <summary>The results so far, marked as incomplete.</summary>
    public RunResults Snapshot()
    {
        lock (_gate)
        {
            return new RunResults
            {
                FormatVersion = RunResults.CurrentFormat,
                Complete = false,
                StartedAt = _startedAt,
                Launcher = plan.Launcher,
                CommandLine = plan.CommandLine,
                Environment = RunEnvironment.Current,
                Scenario = _scenario.WithoutSecrets(),
                Repeats = plan.Repeats,
                Phases = [.. _finished, .. RunningResults()],
            };
        }
    }

    internal PhaseMonitor AddMonitor(Phase phase, int repeat, Target target)
    {
        var monitor = new PhaseMonitor(phase, repeat, target, this);
        lock (_gate)
        {
            _running.Add(monitor);
        }

        return monitor;
    }

    /// <summary>Keeps the results of the monitored phases, and lets go of their histograms and targets.</summary>
    internal void FinishMonitors()
    {
        lock (_gate)
        {
            _finished.AddRange(RunningResults());
            _running.Clear();
        }
    }

    private IEnumerable<PhaseResult> RunningResults() =>
        _running.Select(monitor => monitor.Snapshot()).OfType<PhaseResult>();
}
