using AsyncBench.Common.Timing;
using AsyncBench.Core.Output;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;
using Spectre.Console;
using Spectre.Console.Rendering;
using Text = AsyncBench.Core.Output.Text;

namespace AsyncBench.Reports;

/// <summary>
/// Bars for time, throughput and threads under the scrolling lines. It redraws once a sample, and reads no text as
/// markup.
/// </summary>
internal sealed class LiveView(RunPlan plan)
{
    private const int BarWidth = 34;

    private readonly Lines _lines = new(plan);
    private readonly List<Running> _running = [];
    private readonly List<List<Phase>> _groups = plan.Scenario.Groups();
    private TimeSpan? _idleEnds;
    private int _repeat = 1;
    private int _group = -1;

    public static bool IsAvailable =>
        !Console.IsOutputRedirected
        && !IsSet("NO_COLOR")
        && !IsSet("CI")
        && Environment.GetEnvironmentVariable("TERM") != "dumb";

    public void Show(IEnumerable<RunEvent> events) =>
        AnsiConsole
            .Live(new Rows())
            .AutoClear(true)
            .Start(live =>
            {
                foreach (var happened in events)
                {
                    Track(happened);
                    live.UpdateTarget(new Rows([.. Bars()]));
                    if (_lines.For(happened) is { } line)
                    {
                        AnsiConsole.WriteLine(line);
                    }
                }
            });

    private static bool IsSet(string variable) => Environment.GetEnvironmentVariable(variable) is { Length: > 0 };

    private void Track(RunEvent happened)
    {
        switch (happened)
        {
            case RunEvent.PhaseStarted started:
                _running.Add(new Running(started.Phase, started.Ideal));
                (_idleEnds, _repeat, _group) = (
                    null,
                    started.Repeat,
                    _groups.TakeWhile(group => !group.Contains(started.Phase)).Count()
                );
                break;
            case RunEvent.PhaseEnded ended:
                _running.RemoveAll(running => running.Phase == ended.Phase);
                break;
            case RunEvent.IdleStarted idle:
                _idleEnds = Clock.Now + idle.Length;
                break;
            case RunEvent.SampleTaken taken when _running.Find(running => running.Phase == taken.Phase) is { } running:
                running.Latest = taken.Sample;
                running.Done += taken.Sample.Succeeded + taken.Sample.Errors;
                running.MostThreads = Math.Max(running.MostThreads, taken.Sample.Threads ?? 0);
                break;
        }
    }

    private IEnumerable<IRenderable> Bars()
    {
        if (_running.Count == 0 && _idleEnds - Clock.Now is { Ticks: > 0 } idleLeft)
        {
            yield return new Spectre.Console.Text($"\nidle{TimeLeft(idleLeft)}");
        }

        foreach (var running in _running)
        {
            var (phase, sample) = (running.Phase, running.Latest);
            var (elapsed, total) = (sample?.Seconds ?? 0, phase.TotalRequests);
            var left = phase.Duration - TimeSpan.FromSeconds(elapsed);
            yield return new Spectre.Console.Text(
                $"\n{PlainText.Safe(phase.Name ?? "")}",
                new Style(decoration: Decoration.Bold)
            );
            yield return total is not null
                ? Bar(
                    "progress",
                    (double)running.Done / total,
                    Color.Grey,
                    $"{Text.Count(running.Done)} of {Text.Count(total)} requests"
                )
                : Bar(
                    "progress",
                    elapsed / phase.Duration?.TotalSeconds,
                    Color.Grey,
                    left is null ? "until Ctrl+C"
                        : left <= TimeSpan.Zero ? "draining"
                        : $"{Whole(left.Value)} left{TimeLeft(left.Value + phase.Pause, onlyIfMore: left)}"
                );
            if (phase.Workers != 0)
            {
                running.MostRate = Math.Max(running.MostRate, sample?.RequestsPerSecond ?? 0);
                yield return Bar(
                    "req/sec",
                    sample?.RequestsPerSecond / (running.Ideal ?? running.MostRate),
                    Color.DeepSkyBlue1,
                    Text.Number(sample?.RequestsPerSecond ?? 0)
                        + (running.Ideal is { } ideal ? $" of the ideal {Text.Number(ideal)}" : "")
                );
            }

            if (sample?.Threads is { } threads)
            {
                var scale = Math.Max(running.MostThreads, phase.Rate is null ? phase.MaxWorkers : Phase.DefaultWorkers);
                yield return Bar(
                    "threads",
                    (double)threads / scale,
                    Color.Orange1,
                    $"{Text.Count(threads)}, queue {Text.Count(sample.QueueLength)}"
                );
            }
        }
    }

    /// <summary>The time to the end of the whole run, where all of it is timed.</summary>
    private string TimeLeft(TimeSpan ofThisPhase, TimeSpan? onlyIfMore = null)
    {
        var lengths = _groups.ConvertAll(group => group.Max(Schedule.Length).TotalSeconds);
        var left =
            ofThisPhase
            + TimeSpan.FromSeconds(lengths.Skip(_group + 1).Sum() + (lengths.Sum() * (plan.Repeats - _repeat)));
        return plan.Scenario.Phases.Any(phase => phase.IsCounted) || left == onlyIfMore
            ? ""
            : $", {Whole(left)} left in all";
    }

    private static string Whole(TimeSpan time) => Duration.Format(TimeSpan.FromSeconds(Math.Round(time.TotalSeconds)));

    private static Spectre.Console.Paragraph Bar(string label, double? share, Color color, string value)
    {
        var filled =
            share is { } known && double.IsFinite(known) ? (int)Math.Round(Math.Clamp(known, 0, 1) * BarWidth) : 0;
        var (full, empty) = AnsiConsole.Profile.Capabilities.Unicode ? ('█', '░') : ('#', '.');
        return new Spectre.Console.Paragraph($"{label,-9}")
            .Append(new string(full, filled), new Style(color))
            .Append(new string(empty, BarWidth - filled), new Style(Color.Grey))
            .Append($" {value}");
    }

    private sealed class Running(Phase phase, double? ideal)
    {
        public Phase Phase => phase;

        public double? Ideal => ideal;

        public Sample? Latest { get; set; }

        public long Done { get; set; }

        public int MostThreads { get; set; }

        public double MostRate { get; set; }
    }
}
