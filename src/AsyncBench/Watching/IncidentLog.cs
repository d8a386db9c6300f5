using System.Text;
using System.Text.Json;
using AsyncBench.Cli.Session;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;
using AsyncBench.Reports;

namespace AsyncBench.Watching;

/// <summary>One line of JSON for each incident's start and end, for alerting.</summary>
internal sealed class IncidentLog(ResultsFolder folder)
{
    private const string Name = "incidents.jsonl";

    /// <summary>Some 15,000 incidents. The log then replaces the one before it.</summary>
    private const long MaxBytes = 8 << 20;
    private const int MaxUnwritten = 1000;

    private static readonly JsonSerializerOptions Format = new(JsonFormat.Common) { WriteIndented = false };

    private readonly List<string> _unwritten = [];

    public void Add(IncidentEntry entry, Diagnosis? diagnosis)
    {
        var incident = entry.Incident;
        var hasEnded = incident.End is not null;
        var line = new
        {
            Event = hasEnded ? "end" : "start",
            Time = incident.StartedAt + TimeSpan.FromSeconds(hasEnded ? incident.Seconds : 0),
            Incident = incident.Name,
            ProcessId = diagnosis?.Process?.Id,
            diagnosis?.Verdict,
            Deadlock = diagnosis?.Deadlocks.Count > 0,
            Blocker = diagnosis?.Blockers is [var top, ..] ? top.Name : null,
            diagnosis?.PoolWaitMs,
            Seconds = hasEnded ? incident.Seconds : (double?)null,
            incident.End,
        };
        _unwritten.Add(JsonSerializer.Serialize(line, Format));
        _unwritten.RemoveRange(0, Math.Max(0, _unwritten.Count - MaxUnwritten));
    }

    /// <exception cref="IOException">The lines are kept for the next call, and no half of one is left.</exception>
    public void Flush()
    {
        var path = folder.PathOf(Name);
        if (new FileInfo(path) is { Exists: true, Length: > MaxBytes })
        {
            File.Move(path, $"{path}.old", overwrite: true);
        }

        using var file = File.OpenHandle(path, FileMode.OpenOrCreate, FileAccess.Write, FileShare.ReadWrite);
        var end = RandomAccess.GetLength(file);
        try
        {
            RandomAccess.Write(
                file, Encoding.UTF8.GetBytes(string.Concat(_unwritten.Select(line => line + "\n"))), end);
            _unwritten.Clear();
        }
        catch (IOException)
        {
            RandomAccess.SetLength(file, end);
            throw;
        }
    }
}
