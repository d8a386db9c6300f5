using AsyncBench.Common.Probing;
using AsyncBench.Core.Load;
using AsyncBench.Core.Probes;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Running;

/// <summary>
/// The raw observations of a phase, as they gather. <see cref="PhaseAnalysis"/> makes a result of them.
/// </summary>
/// <param name="First">The probe's reading just before the load.</param>
internal sealed record PhaseRecord(
    Phase Phase,
    int Repeat,
    Endpoint? Endpoint,
    ProbeReading? First,
    CpuQuota? FirstQuota
)
{
    public bool HasLoad { get; init; } = true;

    public DateTimeOffset StartedAt { get; } = DateTimeOffset.Now;

    public TimeSpan Start { get; set; }

    public bool Complete { get; set; }

    public ProbeReading? Last { get; set; }

    public CpuQuota? LastQuota { get; set; }

    public TimeSpan LongestTickDelay { get; set; }

    public int Workers { get; private set; }

    public bool ReachedCap { get; private set; }

    public Tally Total { get; } = new();

    public List<Sample> Samples { get; } = [];

    public List<Sample> PauseSamples { get; } = [];

    public void Add(Sample sample, Tally tally, LoadRun load, ProbeReading? reading)
    {
        Total.Add(tally);
        (Workers, ReachedCap) = (load.Workers, load.ReachedCap);

        // The cut that closes a phase is often a moment after the one before, with nothing in it.
        if (tally.All.Count > 0 || sample.LengthSeconds > 0.1 || Samples.Count == 0)
        {
            AddWatched(sample, reading);
        }
    }

    public void AddWatched(Sample sample, ProbeReading? reading)
    {
        Samples.Add(sample);
        Last = reading ?? Last;
    }
}
