using System.Text.Json.Serialization;

namespace AsyncBench.Core.Results;

/// <summary>One method and path of a scanned service.</summary>
/// <param name="Path">As its document has it, with its placeholders.</param>
public sealed record ScannedEndpoint(string Method, string Path)
{
    /// <summary>That of its first success, or else of its last reply; null if it gave none.</summary>
    public int? Status { get; init; }

    public int Requests { get; init; }

    /// <summary>Whether it answered with a success, so that its own code is known to have run.</summary>
    public bool Reached { get; init; }

    /// <summary>Why it has no status.</summary>
    public NoReply? NoReply { get; init; }

    /// <summary>The median.</summary>
    public double? MsPerRequest { get; init; }

    public bool Blocks { get; init; }

    public double? BlockedMsPerRequest { get; init; }

    /// <summary>Whether no request after its first blocked.</summary>
    public bool IsFirstRequestOnly { get; init; }

    /// <summary>The methods that block it, the worst first.</summary>
    public IReadOnlyList<string> Blockers { get; init; } = [];

    [JsonIgnore]
    public string Route => $"{Method} {Path}";
}

public enum NoReply
{
    /// <summary>Skipped, since <c>--methods</c> does not have its method.</summary>
    MethodNotChosen,

    /// <summary>Skipped, since it goes to another host than the service.</summary>
    OtherHost,

    /// <summary>Skipped, since an earlier reply gave no usable value for it.</summary>
    MissingValue,

    /// <summary>Skipped, since the scan ended early.</summary>
    NotVisited,
    TimedOut,
    ConnectionFailed,
}
