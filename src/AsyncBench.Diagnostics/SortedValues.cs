namespace AsyncBench.Diagnostics;

/// <summary>Binary searches in values that are in ascending order.</summary>
internal static class SortedValues
{
    public static int CountBelow<T>(this List<T> sorted, T limit)
    {
        var found = sorted.BinarySearch(limit);
        return found >= 0 ? found : ~found;
    }

    /// <summary>-1 if all are above the limit.</summary>
    public static int IndexOfLastUpTo<T>(this List<T> sorted, T limit)
    {
        var found = sorted.BinarySearch(limit);
        return found >= 0 ? found : ~found - 1;
    }
}
