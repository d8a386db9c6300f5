using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Sources.Events;
using Microsoft.Diagnostics.Tracing.EventPipe;

namespace AsyncBench.Diagnostics.Sources.Files;

/// <summary>Makes snapshots from a profiler that stayed on: one round over all threads, after each gap.</summary>
internal sealed class SampleRounds(TimeSpan gap, Action<RawSnapshot> take)
{
    private readonly HashSet<int> _threadsOfRound = [];
    private readonly HashSet<int> _inManagedCode = [];
    private List<RawSample>? _kept;
    private TimeSpan _nextSnapshot;

    /// <summary>Those of all rounds in which a thread ran managed code.</summary>
    public int RunningSamples { get; private set; }

    public void Add(ClrThreadSampleTraceData sample, StackReader stacks)
    {
        RunningSamples += sample.Type == ClrThreadSampleType.Managed ? 1 : 0;

        // A thread that comes again begins the next round.
        if (!_threadsOfRound.Add(sample.ThreadID))
        {
            EndRound(sample.Moment());
            _threadsOfRound.Add(sample.ThreadID);
        }

        if (_kept is not null && stacks.StackOf(sample) is { } stack)
        {
            _kept.Add(new RawSample(sample.ThreadID, sample.Moment(), stack));
            if (sample.Type == ClrThreadSampleType.Managed)
            {
                _inManagedCode.Add(sample.ThreadID);
            }
        }
    }

    private void EndRound(TimeSpan now)
    {
        if (_kept is [var first, ..])
        {
            take(RawSnapshot.Of(first.At, now, _kept, FactsOf));

            // The jitter keeps the snapshots from falling in step with a service's rhythm, and is the same each time.
            _nextSnapshot = first.At + (gap * (0.8 + (0.4 * (first.At.Ticks % 97) / 97)));
        }

        _kept = now >= _nextSnapshot ? [] : null;
        _threadsOfRound.Clear();
        _inManagedCode.Clear();
    }

    private ThreadFacts FactsOf(int threadId) =>
        new(IsAsleep: _inManagedCode.Contains(threadId) ? false : null, HasPoolName: null);
}
