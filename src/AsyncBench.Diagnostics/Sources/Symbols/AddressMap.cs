namespace AsyncBench.Diagnostics.Sources.Symbols;

/// <summary>A moment at which a dynamic method was known to be at its address.</summary>
/// <param name="IsLoad">Whether it was compiled at that moment.</param>
internal sealed record Sighting(CompiledMethod Method, TimeSpan At, bool IsLoad)
{
    public bool IsUnload { get; init; }
}

/// <summary>
/// Finds the method that an address on a stack was in. A dynamic method is collected like any object, and its address
/// is used again, so the answer depends on the time.
/// </summary>
internal sealed class AddressMap
{
    private readonly CompiledMethod[] _methods;
    private readonly List<ulong> _starts;
    private readonly List<Sighting> _dynamicMethods;
    private readonly Dictionary<ulong, List<Sighting>> _dynamicMethodsAt = [];
    private readonly List<TimeSpan> _loadTimes;

    public AddressMap(IEnumerable<CompiledMethod> methods, IEnumerable<Sighting> dynamicMethods)
    {
        _methods = [.. methods.OrderBy(method => method.Start)];
        _starts = [.. _methods.Select(method => method.Start)];
        _dynamicMethods = [.. dynamicMethods.OrderBy(sighting => sighting.At)];
        _loadTimes = [.. _dynamicMethods.Where(sighting => sighting.IsLoad).Select(sighting => sighting.At)];
    }

    /// <summary>The dynamic methods compiled by then. While it stays the same, so does each address's method.</summary>
    public int LoadsBefore(TimeSpan time) => _loadTimes.IndexOfLastUpTo(time) + 1;

    public CompiledMethod? MethodAt(ulong address, TimeSpan time)
    {
        var lastStartingBefore = _starts.IndexOfLastUpTo(address);
        if (lastStartingBefore >= 0 && _methods[lastStartingBefore].Contains(address))
        {
            return _methods[lastStartingBefore];
        }

        return DynamicMethodAt(address, time);
    }

    private CompiledMethod? DynamicMethodAt(ulong address, TimeSpan time)
    {
        if (!_dynamicMethodsAt.TryGetValue(address, out var sightings))
        {
            sightings = _dynamicMethods.FindAll(sighting => sighting.Method.Contains(address));
            _dynamicMethodsAt[address] = sightings;
        }

        if (sightings.FindLast(sighting => sighting.IsLoad && sighting.At <= time) is { } load)
        {
            return load.Method;
        }

        // A method from before the attach is first seen when it is unloaded, or in a rundown.
        return sightings is [{ IsLoad: false } first, ..] ? first.Method : null;
    }
}
