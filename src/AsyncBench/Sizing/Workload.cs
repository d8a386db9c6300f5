using AsyncBench.Common;
using AsyncBench.Core.Results;

namespace AsyncBench.Sizing;

/// <summary>Requests that arrive at random and each block a thread, and how many threads they take.</summary>
internal sealed record Workload(double Rate, TimeSpan RequestTime, int Cores)
{
    /// <summary>The share of requests that may find every thread taken.</summary>
    private const double MaxChanceOfWaiting = 0.001;

    /// <summary>Little's law: the mean number in the system is the arrival rate times the time each stays.</summary>
    public double ThreadsNeeded => Rate * RequestTime.TotalSeconds;

    /// <summary>
    /// The longest wait for a thread that still passes: the request's own time, within limits that a noisy machine can
    /// keep and a user would bear.
    /// </summary>
    public TimeSpan AllowedWait => TimeSpan.FromSeconds(Math.Clamp(RequestTime.TotalSeconds, 0.25, 0.5));

    public int RecommendedMinThreads => MinThreadsFor(ThreadsNeeded, Cores);

    /// <summary>Threads for the blocked requests, and one for each core on top, for the pool's other work.</summary>
    /// <param name="load">The threads that are blocked on average.</param>
    public static int MinThreadsFor(double load, int cores) =>
        (int)Math.Min(ThreadsForRandomArrivals(load) + (long)cores, int.MaxValue);

    public Core.Results.Sizing Size(int minThreads, SizingMeasurement? measured = null) =>
        new()
        {
            RequestsPerSecond = Math.Round(Rate, 3),
            RequestSeconds = RequestTime.TotalSeconds,
            Cores = Cores,
            ThreadsNeeded = Math.Round(ThreadsNeeded, 3),
            RecommendedMinThreads = minThreads,

            // Every thread of the minimum may be in a query at once.
            RecommendedDbPoolSize = minThreads,
            RuleOfThumbSeconds = Math.Round(Math.Max(0, ThreadsNeeded - Cores) / 2, 3),
            Measured = measured,
        };

    /// <summary>The fewest threads at which a request rarely has to wait, by Erlang's C formula.</summary>
    internal static int ThreadsForRandomArrivals(double load)
    {
        // Past the runtime's limit on threads the exact figure is of no use, and the square-root rule is near enough.
        if (load > ServerDefaults.MaxThreads)
        {
            return (int)Math.Min(Math.Ceiling(load + (3.2 * Math.Sqrt(load))), int.MaxValue);
        }

        // Erlang's B is the chance that all threads are taken if nobody queues. It is built up thread by thread, and
        // gives C, the chance of having to wait.
        var erlangB = 1.0;
        for (var threads = 1; ; threads++)
        {
            erlangB = load * erlangB / (threads + (load * erlangB));
            var erlangC = erlangB / (1 - (load / threads * (1 - erlangB)));
            if (threads > load && erlangC <= MaxChanceOfWaiting)
            {
                return threads;
            }
        }
    }
}
