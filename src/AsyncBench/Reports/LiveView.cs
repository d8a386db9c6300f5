using AsyncBench.Cli.Wording;
using AsyncBench.Common;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;
using AsyncBench.Diagnostics.Sources;
using Spectre.Console;
using Spectre.Console.Rendering;

namespace AsyncBench.Reports;

/// <summary>Keeps bars for each running phase under the scrolling lines. It redraws once a sample.</summary>
internal sealed class LiveView(RunPlan plan, TimeProvider time)
{
    private readonly Lines _lines = new(plan);
    private readonly List<PhaseBars> _running = [];
    private readonly List<List<Phase>> _groups = plan.Scenario.Groups();
    private TimeSpan _idleEnds;
    private int _repeat = 1;
    private int _groupsStarted;

    public static bool IsAvailable =>
        !Console.IsOutputRedirected
        && !IsSet("NO_COLOR")
        && !IsSet("CI")
        && Environment.GetEnvironmentVariable("TERM") != "dumb";

    public void Show(IEnumerable<RunEvent> events) =>
        AnsiConsole.Live(new Rows()).AutoClear(true).Start(live => Show(events, live));

    private static bool IsSet(string variable) => !string.IsNullOrEmpty(Environment.GetEnvironmentVariable(variable));

    private void Show(IEnumerable<RunEvent> events, LiveDisplayContext live)
    {
        foreach (var runEvent in events)
        {
            Track(runEvent);
            live.UpdateTarget(new Rows(Render()));
            foreach (var line in _lines.For(runEvent))
            {
                AnsiConsole.WriteLine(Secrets.Mask(line));
            }
        }
    }

    private void Track(RunEvent runEvent)
    {
        switch (runEvent)
        {
            case RunEvent.PhaseStarted started:
                _running.Add(new PhaseBars(started.Phase, started.Ideal?.Steady));
                _repeat = started.Repeat;

                // A phase that was added while running, as sizing does, comes after all the planned ones.
                var index = _groups.FindIndex(group => group.Contains(started.Phase));
                _groupsStarted = index < 0 ? _groups.Count : index + 1;
                break;
            case RunEvent.PhaseEnded ended:
                _running.RemoveAll(bars => bars.Phase == ended.Phase);
                break;
            case RunEvent.IdleStarted idle:
                _idleEnds = time.Moment() + idle.Length;
                break;
            case RunEvent.SampleTaken taken:
                _running.Find(bars => bars.Phase == taken.Phase)?.Add(taken.Sample);
                break;
        }
    }

    private List<IRenderable> Render()
    {
        var later = TimeOfLaterPhases();
        var idleLeft = _idleEnds - time.Moment();
        if (_running.Count == 0 && idleLeft > TimeSpan.Zero)
        {
            return [new Spectre.Console.Text($"\nidle{PhaseBars.LeftInAll(idleLeft + later)}")];
        }

        return [.. _running.SelectMany(bars => bars.Render(later))];
    }

    /// <summary>The time of the phases that have not started yet; null if any phase ends by a count.</summary>
    private TimeSpan? TimeOfLaterPhases()
    {
        if (plan.Scenario.Phases.Any(phase => phase.IsCounted))
        {
            return null;
        }

        var seconds = _groups.ConvertAll(group => Schedule.Length(group).TotalSeconds);
        var restOfThisRepeat = seconds.Skip(_groupsStarted).Sum();
        var laterRepeats = seconds.Sum() * (plan.Repeats - _repeat);
        return TimeSpan.FromSeconds(restOfThisRepeat + laterRepeats);
    }
}
