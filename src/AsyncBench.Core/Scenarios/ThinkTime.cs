using AsyncBench.Common.Timing;

namespace AsyncBench.Core.Scenarios;

/// <summary>A worker's wait between a reply and its next request, spread evenly between two limits.</summary>
public sealed record ThinkTime(TimeSpan Shortest, TimeSpan Longest)
{
    public TimeSpan Mean => (Shortest + Longest) / 2;

    public static ThinkTime Parse(string text) =>
        Array.ConvertAll(text.Split("..", 2), Duration.Parse) switch
        {
            [var only] => new ThinkTime(only, only),
            [var shortest, var longest] when shortest <= longest => new ThinkTime(shortest, longest),
            _ => throw new FormatException("write the shorter time first, as in 500ms..1s"),
        };

    public TimeSpan Draw() => Shortest + ((Longest - Shortest) * Random.Shared.NextDouble());

    public override string ToString() =>
        Shortest == Longest ? Duration.Format(Shortest) : $"{Duration.Format(Shortest)}..{Duration.Format(Longest)}";
}
