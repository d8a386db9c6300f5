using AsyncBench.Common.Probing;

namespace AsyncBench.Core.Probes;

/// <summary>Reads a server's state in the background.</summary>
public interface IProbe
{
    /// <summary>The newest reading, without waiting; null if there is no recent one.</summary>
    ProbeReading? Latest { get; }

    /// <summary>The freshest reading that can be had, which may take a moment.</summary>
    ProbeReading? Read();
}
