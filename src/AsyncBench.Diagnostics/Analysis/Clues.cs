using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;

namespace AsyncBench.Diagnostics.Analysis;

/// <summary>What else the counters show that makes requests slow, for a service whose pool is not the cause.</summary>
internal static class Clues
{
    /// <summary>A healthy service pauses for a few percent of its time at full load.</summary>
    private const double MinGcPauseShare = 0.1;

    /// <summary>SqlClient's limit unless the connection string sets one.</summary>
    private const int DefaultMaxPoolSize = 100;

    public static List<Clue> Find(Recording recording)
    {
        // In a cold start, requests have not come as far as the database yet.
        var readings = recording.Readings.Skip(recording.Readings.Count / 3).ToList();
        if (readings.Count < 2)
        {
            return [];
        }

        List<Clue> clues = [];
        var waiting = Median(readings, reading => reading.WaitingForConnection);
        if (waiting > 0)
        {
            clues.Add(new Clue(ClueKind.WaitingForConnection, waiting));
        }

        // SqlClient gives neither its limit nor its waiters. A pool that is all in use may be just large enough.
        var fullPool = Median(readings, reading => reading.FullConnectionPool);
        var stoppedGrowing = fullPool == readings.Max(reading => reading.FullConnectionPool);
        var callers = recording.Traffic.Max(traffic => traffic.Concurrency);
        var isTooSmall = callers is null ? fullPool >= DefaultMaxPoolSize : fullPool < callers;
        if (fullPool > 0 && stoppedGrowing && isTooSmall)
        {
            clues.Add(new Clue(ClueKind.ConnectionPoolFull, fullPool));
        }

        var paused = readings.Average(reading => reading.GcPauseShare) ?? 0;
        if (paused >= MinGcPauseShare)
        {
            clues.Add(new Clue(ClueKind.GcPauses, Math.Round(paused, 3)));
        }

        return clues;
    }

    private static int Median(List<PoolReading> readings, Func<PoolReading, int> read) =>
        readings.Select(read).Order().ElementAt((readings.Count - 1) / 2);
}
