using System.ComponentModel;

namespace AsyncBench.Core.Scenarios;

[Description("Where the phases' published figures come from.")]
public sealed record Publication
{
    public required string Credit { get; init; }

    public required string Setup { get; init; }

    [Description("What keeps our figures apart from the published ones.")]
    public string? Note { get; init; }
}

[Description("Figures to show beside ours when the set-up matches. They feed no result.")]
public sealed record PublishedFigures
{
    [Description("Text to show, by figure: rps, mean, p50, p90, p99, max, errors, threads, queue or time-to-ideal.")]
    public required IReadOnlyDictionary<string, string> Figures { get; init; }

    [Description("The published server settings, where they are not the phase's own.")]
    public ServerSettings? Server { get; init; }
}
