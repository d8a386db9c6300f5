using System.Globalization;
using AsyncBench.Cli.Session;
using AsyncBench.Cli.Wording;
using AsyncBench.Common;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Reports;

namespace AsyncBench.Watching;

/// <summary>
/// A watch's folder: one results folder for each incident, an index, and a log. A full disk ends nothing: what could
/// not be written is tried again with the next save.
/// </summary>
internal sealed class IncidentStore : IDisposable
{
    private const string Prefix = "incident-";

    /// <summary>A watch that is back within this time may find the same incident still going on.</summary>
    private static readonly TimeSpan MaxTimeToResume = TimeSpan.FromSeconds(20);

    private readonly ResultsFolder _folder;
    private readonly RunLog _log;
    private readonly int _keep;
    private readonly FileStream _lock;
    private readonly IncidentLog _lines;
    private readonly List<IncidentEntry> _entries = [];
    private readonly Dictionary<string, RunResults> _unsaved = [];
    private readonly List<RunResults> _leftOpen = [];
    private string? _lastFault;

    /// <param name="log">Gives what each incident's results start from, and takes the lines to print.</param>
    public IncidentStore(string path, int keep, RunLog log)
    {
        _folder = ResultsFolder.Open(path);
        _log = log;
        _keep = keep;
        _lock = Claim(_folder);
        _lines = new IncidentLog(_folder);
        foreach (var results in ReadOwnIncidents())
        {
            _entries.Add(IncidentEntry.Of(results));
            if (results.Incident!.End is null)
            {
                _leftOpen.Add(results);
            }
        }

        Write();
    }

    public string FullPath => _folder.FullPath;

    /// <summary>Those that were begun since the watch started.</summary>
    public int Count { get; private set; }

    /// <param name="leadUp">The readings so far.</param>
    /// <param name="start">The moment on the <c>Clock</c> at which work was first seen to wait.</param>
    public OpenIncident Begin(int processId, IReadOnlyCollection<PoolReading> leadUp, TimeSpan start)
    {
        var timeOfDay = _log.Time.GetLocalNow();
        var now = _log.Time.Moment();
        var results = _leftOpen.Find(open => open.Diagnosis?.Process?.Id == processId && MayResume(open));
        _leftOpen.RemoveAll(open => ReferenceEquals(open, results));
        results ??= NewIncident(
            timeOfDay + (start - now), timeOfDay + (leadUp.First().At - now) - TimeSpan.FromSeconds(1));
        var incident = new OpenIncident(this, results, time => now + (time - timeOfDay));
        foreach (var reading in leadUp)
        {
            incident.Add(reading);
        }

        return incident;
    }

    public void Save(RunResults unworded)
    {
        var results = ResultsFile.Mask(Sentences.AddTo(unworded));
        var entry = IncidentEntry.Of(results);
        var isNew = _entries.RemoveAll(other => other.Incident.Name == entry.Incident.Name) == 0;
        _entries.Add(entry);
        _unsaved[entry.Incident.Name] = results;
        if (isNew || entry.Incident.End is not null)
        {
            _log.Tell(IncidentText.Announce(entry.Incident, entry.Headline));
            _lines.Add(entry, results.Diagnosis);
        }

        Write();
    }

    public void End(RunResults results, IncidentEnd end) =>
        Save(results with { Complete = true, Incident = results.Incident! with { End = end } });

    /// <summary>
    /// Call now and then. It ends what a killed watch left open, and writes what could not be written.
    /// </summary>
    public void Tidy()
    {
        foreach (var results in _leftOpen.FindAll(open => !MayResume(open)))
        {
            _leftOpen.Remove(results);
            End(results, IncidentEnd.WatchStopped);
        }

        if (_lastFault is not null)
        {
            Write();
        }
    }

    public void Dispose() => _lock.Dispose();

    private static FileStream Claim(ResultsFolder folder)
    {
        if (IncidentIndex.IsForeign(folder))
        {
            throw UserException.BadInput(
                $"{folder.PathOf(IncidentIndex.Name)} is not a watch's, and would be replaced. Choose another --out.");
        }

        try
        {
            return new FileStream(
                folder.PathOf(".watch.lock"), FileMode.OpenOrCreate, FileAccess.Write, FileShare.None);
        }
        catch (Exception fault) when (FileErrors.Matches(fault))
        {
            throw UserException.BadInput(
                $"Another watch uses {folder.FullPath}, or it cannot be written to. Choose another --out.");
        }
    }

    private bool MayResume(RunResults open)
    {
        var lastSeen = open.Incident!.StartedAt + TimeSpan.FromSeconds(open.Incident.Seconds);
        return (_log.Time.GetLocalNow() - lastSeen).Duration() < MaxTimeToResume;
    }

    private RunResults NewIncident(DateTimeOffset startedAt, DateTimeOffset leadUpStart)
    {
        // The clock may have been set back.
        var time = startedAt.ToString("yyyy-MM-dd_HH-mm-ss", CultureInfo.InvariantCulture);
        var name = Enumerable.Range(1, int.MaxValue - 1)
            .Select(number => number == 1 ? Prefix + time : $"{Prefix}{time}_{number}")
            .First(each => !Path.Exists(_folder.PathOf(each)) && !_unsaved.ContainsKey(each));
        var last = _entries.Max(entry => (long?)entry.Incident.Number) ?? 0;
        Count++;
        return _log.Snapshot() with { StartedAt = leadUpStart, Incident = new Incident(name, last + 1, startedAt) };
    }

    /// <summary>A folder is a watch's own only if its results name it, which those of a copy do not.</summary>
    private IEnumerable<RunResults> ReadOwnIncidents() =>
        new DirectoryInfo(FullPath).EnumerateDirectories($"{Prefix}*")
            .Where(folder => folder.LinkTarget is null)
            .Select(folder => (folder.Name, Results: IfReadable(folder.FullName)))
            .Where(found => found.Results?.Incident?.Name == found.Name)
            .Select(found => found.Results!);

    private static RunResults? IfReadable(string folder)
    {
        try
        {
            return ResultsFile.Read(folder);
        }
        catch (UserException)
        {
            return null;
        }
    }

    private void Write()
    {
        try
        {
            DeleteOldest();
            foreach (var (name, results) in _unsaved.ToList())
            {
                var folder = ResultsFolder.Open(_folder.PathOf(name));
                folder.Save(results);
                _lines.Flush();
                ReportFiles.Save(new Report(results), folder);
                _unsaved.Remove(name);
            }

            _lines.Flush();
            IncidentIndex.Save(_entries, _folder);
            _lastFault = null;
        }
        catch (Exception fault) when (fault is UserException || FileErrors.Matches(fault))
        {
            if (_lastFault is null)
            {
                _log.Tell($"Cannot save, and will try again: {fault.Message}");
            }

            _lastFault = fault.Message;
        }
    }

    /// <summary>Only the files that a watch writes are deleted. A folder with any other stays.</summary>
    private void DeleteOldest()
    {
        var oldest = _entries.OrderBy(entry => entry.Incident.Number).SkipLast(_keep).ToList();
        foreach (var entry in oldest)
        {
            _entries.Remove(entry);
            _unsaved.Remove(entry.Incident.Name);
            _leftOpen.RemoveAll(open => open.Incident?.Name == entry.Incident.Name);
            var path = _folder.PathOf(entry.Incident.Name);
            if (Directory.Exists(path))
            {
                ResultsFolder.Open(path).Release(ReportFiles.NamesFor(Launcher.Watch));
            }

            if (Directory.Exists(path) && !Directory.EnumerateFileSystemEntries(path).Any())
            {
                Directory.Delete(path);
            }
        }
    }
}
