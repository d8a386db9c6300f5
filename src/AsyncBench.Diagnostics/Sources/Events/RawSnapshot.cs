using AsyncBench.Diagnostics.Recordings;

namespace AsyncBench.Diagnostics.Sources.Events;

/// <summary>A snapshot whose stacks are still addresses.</summary>
/// <param name="At">A moment on the <c>Clock</c>. All samples were taken between it and <c>Until</c>.</param>
internal sealed record RawSnapshot(TimeSpan At, TimeSpan Until, IReadOnlyList<RawThreadStack> Threads)
{
    /// <param name="samples">The profiler's, from one or more rounds over all threads.</param>
    /// <param name="factsOf">By thread id.</param>
    public static RawSnapshot Of(TimeSpan at, TimeSpan until, List<RawSample> samples, Func<int, ThreadFacts> factsOf)
    {
        // The thread with the most samples has one from each round.
        var rounds = samples.CountBy(sample => sample.ThreadId).Select(thread => thread.Value).DefaultIfEmpty().Max();
        var threads = samples
            .GroupBy(sample => (sample.ThreadId, sample.Addresses))
            .Select(same => new RawThreadStack(same.First(), (float)same.Count() / rounds, factsOf(same.Key.ThreadId)));
        return new RawSnapshot(at, until, [.. threads]);
    }
}

/// <param name="Addresses">From the leaf outwards. Equal stacks are one and the same array.</param>
internal readonly record struct RawSample(int ThreadId, TimeSpan At, ulong[] Addresses);

/// <param name="Sample">The first in which the thread had this stack.</param>
/// <param name="Weight">The share of the snapshot's samples in which it had it.</param>
internal readonly record struct RawThreadStack(RawSample Sample, float Weight, ThreadFacts Facts);
