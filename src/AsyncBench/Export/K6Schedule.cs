using System.Text.Json.Nodes;
using AsyncBench.Common.Hosting;
using AsyncBench.Core.Output;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Export;

/// <param name="Key">The name of its k6 scenario, which may hold only letters, digits, - and _.</param>
/// <param name="Length">The time in which it starts requests, where that is known.</param>
/// <param name="RampSeconds">The time over which the script itself has to spread the workers' starts.</param>
internal sealed record K6Phase(string Key, Phase Phase, JsonObject Executor, TimeSpan? Length, double? RampSeconds);

/// <summary>
/// Gives each phase the k6 executor for its load shape, and a start time: k6 has no "after the one before".
/// </summary>
internal static class K6Schedule
{
    /// <summary>The time that a phase with a count and no duration gets, unless its own waits take longer.</summary>
    private static readonly TimeSpan CountedSlot = TimeSpan.FromMinutes(10);

    /// <summary>
    /// Virtual users are made beforehand for this long a stall. k6 drops iterations while it makes more.
    /// </summary>
    private static readonly TimeSpan PreparedStall = TimeSpan.FromSeconds(60);

    private const int MostPrepared = 2000;

    public static List<K6Phase> Plan(Scenario scenario, Action<string> note)
    {
        List<K6Phase> planned = [];
        var start = scenario.LeadIn;
        var groups = scenario.Groups();
        foreach (var group in groups)
        {
            var next = start;
            foreach (var phase in group)
            {
                var (executor, slot) = Executor(phase);
                (executor["startTime"], executor["gracefulStop"]) = (Time(start), Time(Drain(phase)));
                var words = string.Concat(
                        phase.Name!.Select(letter => char.IsAsciiLetterOrDigit(letter) ? letter : ' ')
                    )
                    .Split(' ', StringSplitOptions.RemoveEmptyEntries);
                planned.Add(
                    new K6Phase(
                        string.Join('_', words.Prepend($"phase{planned.Count + 1}")),
                        phase,
                        executor,
                        phase.IsCounted && phase.Rate is null ? null : slot,
                        phase.IsCounted ? phase.MaxWorkers / phase.SpawnRate : null
                    )
                );
                next = new[] { next, start + slot + Drain(phase) + phase.Pause }.Max();
                Notes(phase, slot, isLast: group == groups[^1])
                    .ToList()
                    .ForEach(problem => note($"{phase.Name}: {problem}"));
            }

            start = next;
        }

        return planned;
    }

    public static string Time(TimeSpan time) => $"{(long)Math.Ceiling(time.TotalMilliseconds)}ms";

    /// <summary>
    /// A count that is sent at a rate has no end of time, so its last requests get their whole timeout.
    /// </summary>
    private static TimeSpan Drain(Phase phase) =>
        phase is { Duration: null, Rate: not null } ? phase.Timeout : phase.Drain;

    private static (JsonObject Executor, TimeSpan Slot) Executor(Phase phase)
    {
        var workers = phase.MaxWorkers;
        if (phase.Rate is { } rate)
        {
            var seconds = new[] { phase.Duration?.TotalSeconds, phase.Requests / rate }.Min().GetValueOrDefault();

            // k6 takes a whole number of requests in a unit of time, and runs for a second at least.
            var (unit, length) = (rate == Math.Round(rate) ? 1 : 1000, TimeSpan.FromSeconds(seconds));
            var most = Math.Min(workers, Math.Ceiling(rate * Math.Min(seconds, phase.Timeout.TotalSeconds)) + 1);
            return (
                new JsonObject
                {
                    ["executor"] = "constant-arrival-rate",
                    ["rate"] = (long)Math.Round(rate * unit),
                    ["timeUnit"] = $"{unit}s",
                    ["duration"] = Time(AtLeastASecond(phase, length)),
                    ["preAllocatedVUs"] = (int)
                        Math.Min(most, Math.Min(MostPrepared, Math.Ceiling(rate * PreparedStall.TotalSeconds) + 1)),
                    ["maxVUs"] = (int)most,
                },
                length
            );
        }

        var ramp = TimeSpan.FromSeconds(workers / (phase.SpawnRate ?? double.PositiveInfinity));
        if (phase.IsCounted)
        {
            var thinking =
                (phase.Think?.Longest.TotalSeconds ?? 0)
                * (phase.Loops ?? Math.Ceiling((double)phase.Requests.GetValueOrDefault() / workers));
            var slot = phase.Duration
                ?? CountedSlot
                    + ramp
                    + TimeSpan.FromSeconds(Math.Min(thinking, Common.Timing.Duration.Longest.TotalSeconds));
            return (
                new JsonObject
                {
                    ["executor"] = phase.Loops is null ? "shared-iterations" : "per-vu-iterations",
                    ["vus"] = workers,
                    ["iterations"] = phase.Loops ?? phase.Requests,
                    ["maxDuration"] = Time(AtLeastASecond(phase, slot)),
                },
                slot
            );
        }

        var duration = AtLeastASecond(phase, phase.Duration.GetValueOrDefault());
        if (phase.SpawnRate is not { } spawnRate)
        {
            return (
                new JsonObject
                {
                    ["executor"] = "constant-vus",
                    ["vus"] = workers,
                    ["duration"] = Time(duration),
                },
                duration
            );
        }

        // The first worker starts at once, and the ramp may outlast the phase.
        var reached = (int)Math.Min(workers, 1 + Math.Floor(duration.TotalSeconds * spawnRate));
        ramp = TimeSpan.FromSeconds((reached - 1) / spawnRate);
        var stages = new JsonArray(
            new JsonObject { ["duration"] = Time(ramp), ["target"] = reached },
            new JsonObject { ["duration"] = Time(duration - ramp), ["target"] = reached }
        );
        return (
            new JsonObject
            {
                ["executor"] = "ramping-vus",
                ["startVUs"] = 1,
                ["stages"] = stages,
                ["gracefulRampDown"] = Time(phase.Drain),
            },
            duration
        );
    }

    private static TimeSpan AtLeastASecond(Phase phase, TimeSpan length) =>
        length >= TimeSpan.FromSeconds(1)
            ? length
            : throw UserException.BadInput(
                $"{phase.Name} lasts {Text.Ms(length.TotalMilliseconds)}, and k6 runs no phase for under 1 s. "
                    + "Make it longer."
            );

    private static IEnumerable<string> Notes(Phase phase, TimeSpan slot, bool isLast) =>
        new[]
        {
            phase.Arrivals == Arrivals.Poisson ? "k6 has no random arrivals, so they are evenly spaced." : null,
            phase is { Duration: null, Rate: null }
                ? "k6 starts phases by the clock, so this count gets at most "
                    + $"{Common.Timing.Duration.Format(slot)}{(isLast ? "" : ", and the next phase waits that long")}. "
                    + "-d sets the time."
                : null,
            phase.Request?.BodyFile is not null
                ? "the script opens the body file when it runs, so copy that file to the same path on each machine."
                : null,
        }.OfType<string>();
}
