namespace AsyncBench.Core.Scenarios;

/// <summary>Named settings, such as headers, whose names have no letter case.</summary>
internal static class Settings
{
    public static IReadOnlyDictionary<string, T>? Merge<T>(
        IReadOnlyDictionary<string, T>? under,
        IReadOnlyDictionary<string, T>? over
    ) =>
        under is null || over is null
            ? over ?? under
            : under
                .Where(pair => !over.Keys.Contains(pair.Key, StringComparer.OrdinalIgnoreCase))
                .Concat(over)
                .ToDictionary();
}
