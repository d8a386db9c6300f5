using System.Collections.Concurrent;
using AsyncBench.Common.Hosting;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Output;
using AsyncBench.Core.Results;

namespace AsyncBench.Core.Running;

/// <summary>
/// One command's run from start to exit code, as both clients do it: show, save as it goes, judge the gates, summarize.
/// </summary>
public sealed class Measurement(RunPlan plan)
{
    private static readonly TimeSpan SaveInterval = TimeSpan.FromSeconds(2);

    /// <summary>
    /// Saving a very long run is spaced out, so that it takes at most one part in this many of the time.
    /// </summary>
    private const int SaveShare = 50;

    /// <summary>Shows the run's events as they come, on a thread of its own. By default, as plain lines.</summary>
    public Action<IEnumerable<RunEvent>>? View { get; init; }

    /// <summary>What is saved besides results.json. With reports, a run is saved even without <c>--out</c>.</summary>
    public (IReadOnlyList<string> Files, Action<RunResults, ResultsFolder> Save)? Reports { get; init; }

    public int Run(Func<ScenarioRunner, CancellationToken, RunResults> measure)
    {
        InlineCompletions.Enable();
        using var stop = new StopSignal();

        // The queue has no limit, so a slow or stuck terminal never holds up the thread that keeps the time.
        using var events = new BlockingCollection<RunEvent>();
        var runner = new ScenarioRunner(plan, events.Add);
        var folder = (plan.Out, Reports) is (null, null)
            ? null
            : ResultsFolder.Claim(plan.Out, runner.Snapshot(), Reports?.Files ?? []);
        var view = new Thread(() => (View ?? ShowLines)(events.GetConsumingEnumerable()))
        {
            Name = "View",
            IsBackground = true,
        };
        view.Start();
        if (plan.Scenario.Phases.Count > 0)
        {
            runner.Tell(Schedule.Describe(plan));
        }

        RunResults? results = null;
        try
        {
            using (folder is null ? null : SaveAsItGoes(runner, folder))
            {
                results = Judge(measure(runner, stop.Token));
            }

            if (folder is not null)
            {
                folder.Save(results);
                Reports?.Save(results, folder);
            }
        }
        catch (UserException) when (results is null && runner.Snapshot().Phases.Count == 0)
        {
            folder?.Release();
            throw;
        }
        finally
        {
            events.CompleteAdding();
            view.Join();
            Console.Write(results is null ? "" : PlainText.Render(Summary.Of(results)));
        }

        Console.WriteLine(folder is null ? "" : $"\nSaved to {folder.Path}");
        return Conclude(results);
    }

    private static RunResults Judge(RunResults results) =>
        results with
        {
            Gates = [.. results.Scenario.FailIf.SelectMany(gate => Gate.Parse(gate).Judge(results))],
        };

    /// <summary>Says on standard error why the exit code is not 0.</summary>
    public static int Conclude(RunResults results)
    {
        foreach (var line in Findings.Problems(results))
        {
            Console.Error.WriteLine(PlainText.Safe(line));
        }

        return (int)results.ExitCode;
    }

    private static Repeater SaveAsItGoes(ScenarioRunner runner, ResultsFolder folder)
    {
        var next = Clock.Now + SaveInterval;
        return new Repeater("Save", SaveInterval, () =>
        {
            var start = Clock.Now;
            try
            {
                if (start >= next)
                {
                    folder.Save(runner.Snapshot());
                    next = start + ((Clock.Now - start) * SaveShare);
                }
            }
            catch (UserException)
            {
                // On Windows, a reader of the file keeps it from being replaced. The last save reports a fault that
                // lasts.
            }
        });
    }

    private void ShowLines(IEnumerable<RunEvent> events)
    {
        foreach (var line in events.Select(new Lines(plan).For).OfType<string>())
        {
            Console.WriteLine(line);
        }
    }
}
