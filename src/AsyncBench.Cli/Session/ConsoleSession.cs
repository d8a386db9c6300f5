using System.Collections.Concurrent;
using AsyncBench.Cli.Wording;
using AsyncBench.Common;
using AsyncBench.Common.CommandLine;
using AsyncBench.Common.Net;
using AsyncBench.Core.Analysis;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Cli.Session;

/// <summary>How a run is shown and saved.</summary>
/// <param name="Folder">From <c>--out</c>.</param>
public sealed record RunOutput(string? Folder)
{
    /// <summary>Shows the run's events as they come. By default they are printed as plain lines.</summary>
    public Action<IEnumerable<RunEvent>>? View { get; init; }

    /// <summary>The files besides results.json. With any, the run is saved even without <c>--out</c>.</summary>
    public IReadOnlyList<string> ReportFiles { get; init; } = [];

    public Action<RunResults, ResultsFolder>? SaveReports { get; init; }
}

/// <summary>
/// The console's side of one run: Ctrl+C, the lines as they come, saving as it goes, the summary and the exit code.
/// </summary>
public sealed class ConsoleSession : IDisposable
{
    /// <summary>Unbounded, so that a slow or stuck terminal never blocks the thread that keeps the time.</summary>
    private readonly BlockingCollection<RunEvent> _events = [];
    private readonly StopSignal _stop = StopSignal.ForMeasurement();
    private readonly RunOutput _output;
    private readonly Thread _view;
    private ResultsFolder? _folder;
    private Autosave? _autosave;
    private bool _isFinished;

    private ConsoleSession(RunPlan plan, RunOutput output)
    {
        _output = output;
        _view = new Thread(ShowEvents) { Name = "View", IsBackground = true };
        Log = new RunLog(plan, _events.Add, TimeProvider.System);
    }

    public RunLog Log { get; }

    /// <summary>Adds a verdict to the results that are saved as the run goes.</summary>
    public Func<RunResults, RunResults> JudgeSoFar { get; set; } = results => results;

    public CancellationToken Cancellation => _stop.Token;

    /// <summary>Claims the results folder, and prints the schedule.</summary>
    public static ConsoleSession Open(RunPlan plan, RunOutput output)
    {
        InlineCompletions.Enable();
        var session = new ConsoleSession(plan, output);
        if (output.Folder is not null || output.ReportFiles.Count > 0)
        {
            session._folder = ResultsFolder.Claim(output.Folder, session.Log.Snapshot(), output.ReportFiles);
            session._autosave =
                new Autosave(session.Log, session._folder, () => session.JudgeSoFar(session.Log.Snapshot()));
        }

        session._view.Start();
        if (plan.Scenario.Phases.Count > 0)
        {
            session.Log.Tell(Schedule.Describe(plan));
        }

        return session;
    }

    /// <summary>Judges the gates, saves, and prints the summary.</summary>
    /// <returns>The exit code.</returns>
    public int Finish(RunResults measured)
    {
        _isFinished = true;
        StopAutosave();
        var judged = Gates.Judge(measured, measured.Scenario.FailIf.Select(Gate.Parse));
        var results = ResultsFile.Mask(Sentences.AddTo(judged));

        // Saving comes first, since the terminal may be stuck or gone. If one fails, the other is still tried.
        var saveError = CatchWriteError(() => Save(results));
        StopView();
        var savedTo = _folder is null || saveError is not null ? "" : $"\nSaved to {_folder.FullPath}";
        var summary = BuildWarnings.Of(results) + PlainText.Render(Summary.Of(results));
        var printError = CatchWriteError(() => Terminal.Print(summary + savedTo));
        return Conclusion.Print(results, outputError: saveError ?? printError);
    }

    public void Dispose()
    {
        StopAutosave();
        StopView();
        if (!_isFinished && Log.Snapshot().Phases.Count == 0)
        {
            _folder?.Release(_output.ReportFiles);
        }

        _stop.Dispose();
        _events.Dispose();
    }

    /// <returns>The error's message, or null if the write succeeded.</returns>
    private static string? CatchWriteError(Action write)
    {
        try
        {
            write();
            return null;
        }
        catch (UserException fault)
        {
            return fault.Message;
        }
    }

    private void Save(RunResults results)
    {
        if (_folder is not null)
        {
            _folder.Save(results);
            _output.SaveReports?.Invoke(results, _folder);
        }
    }

    private void ShowEvents()
    {
        try
        {
            var show = _output.View ?? new Lines(Log.Plan).Print;
            show(_events.GetConsumingEnumerable());
        }
        catch (Exception fault) when (fault is UserException or IOException)
        {
            // The output is a full disk or a closed terminal. The run goes on, and printing the summary reports it.
        }
    }

    private void StopView()
    {
        _events.CompleteAdding();
        _view.Join();
    }

    private void StopAutosave()
    {
        _autosave?.Dispose();
        _autosave = null;
    }
}
