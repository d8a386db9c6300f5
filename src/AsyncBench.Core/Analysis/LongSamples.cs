using AsyncBench.Core.Results;

namespace AsyncBench.Core.Analysis;

/// <summary>Keeps the samples of a watch without an end to a number that can be saved and opened again.</summary>
public static class LongSamples
{
    /// <summary>Past the limit, each two of the older half become one, with the peaks of both.</summary>
    public static void Add(List<Sample> samples, Sample next, int limit)
    {
        samples.Add(next);
        if (samples.Count > limit)
        {
            var older = samples[..(limit / 2)];
            samples.RemoveRange(0, older.Count);
            samples.InsertRange(0, older.Chunk(2).Select(Merge));
        }
    }

    private static Sample Merge(Sample[] samples) =>
        samples[^1] with
        {
            LengthSeconds = samples.Sum(sample => sample.LengthSeconds),
            Threads = samples.Max(sample => sample.Threads),
            QueueLength = samples.Max(sample => sample.QueueLength),
            CpuCores = samples.Max(sample => sample.CpuCores),
            LockContentions = samples.Sum(sample => sample.LockContentions),
            GcPauseMs = samples.Sum(sample => sample.GcPauseMs),
        };
}
