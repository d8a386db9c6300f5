using AsyncBench.Cli.Wording;
using AsyncBench.Common;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;

namespace AsyncBench.Cli.Session;

/// <summary>Saves the results so far every few seconds, so that even a killed run leaves them.</summary>
internal sealed class Autosave : IDisposable
{
    /// <summary>A very long run is slow to save. This keeps saving to at most 2% of the time.</summary>
    private const int MinIntervalPerSaveTime = 50;

    private static readonly TimeSpan Interval = TimeSpan.FromSeconds(2);

    private readonly RunLog _log;
    private readonly ResultsFolder _folder;
    private readonly Func<RunResults> _resultsSoFar;
    private readonly Repeater _repeater;
    private TimeSpan _nextSave;

    public Autosave(RunLog log, ResultsFolder folder, Func<RunResults> resultsSoFar)
    {
        _log = log;
        _folder = folder;
        _resultsSoFar = resultsSoFar;
        _nextSave = log.Time.Moment() + Interval;
        _repeater = new Repeater("Autosave", Interval, SaveIfDue);
    }

    public void Dispose() => _repeater.Dispose();

    private void SaveIfDue()
    {
        var start = _log.Time.Moment();
        if (start < _nextSave)
        {
            return;
        }

        try
        {
            _folder.Save(Sentences.AddTo(_resultsSoFar()));
            var saveTime = _log.Time.Moment() - start;
            _nextSave = start + (saveTime * MinIntervalPerSaveTime);
        }
        catch (UserException)
        {
            // On Windows, a reader of the file keeps it from being replaced. The last save reports a fault that lasts.
        }
    }
}
