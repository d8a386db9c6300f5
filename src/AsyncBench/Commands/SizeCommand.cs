using System.CommandLine;
using AsyncBench.Common.Hosting;
using AsyncBench.Common.Timing;
using AsyncBench.Core.CommandLine;
using AsyncBench.Core.Output;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;
using AsyncBench.Reports;
using AsyncBench.Sizing;

namespace AsyncBench.Commands;

internal static class SizeCommand
{
    /// <summary>
    /// The most requests in progress that one machine can be asked to hold, three times over and a thread each.
    /// </summary>
    private const int MostThreadsToMeasure = 5000;

    public static Command Create()
    {
        var users = Flag.Count("--users N", "The number of users.", 1, int.MaxValue);
        var every = Flag.TimeAboveZero("--every TIME", "The time between one user's requests.");
        var rate = Flag.Number(
            "--rate N",
            "Requests per second, in place of --users and --every.",
            ScenarioRules.MinRate,
            ScenarioRules.MaxRate
        );
        var requestTime = Flag.TimeAboveZero("--request-time TIME", "How long one request blocks its thread.");
        var cores = Flag.Count(
            "--cores N",
            "The server's processor count.",
            1,
            ScenarioRules.MaxCores,
            "this machine's"
        );
        var measure = new Option<bool>("--measure")
        {
            Description = "Run the workload as it is, with the recommended minimum, and async.",
        };
        var duration = Flag.RunLength("How long --measure runs.", "2m");
        var output = Flag.Text(
            "--out DIR",
            "The folder to save the results in. Without --measure, nothing is saved unless it is given."
        );
        var command = new Command("size", "Work out the minimum threads and the database pool for a blocking workload.")
        {
            users,
            every,
            rate,
            requestTime,
            cores,
            measure,
            duration,
            output,
        };

        command.SetAction(parsed =>
        {
            var workload = new Workload(
                (parsed.GetValue(users), parsed.GetValue(every), parsed.GetValue(rate)) switch
                {
                    ({ } count, { } gap, null) => count / gap.TotalSeconds,
                    (null, null, { } given) => given,
                    _ => throw UserException.BadInput(
                        "Give the load in one way: --users 1000 --every 30s, or --rate 33.3."
                    ),
                },
                parsed.GetValue(requestTime)
                    ?? throw UserException.BadInput("Say how long a request blocks, as in --request-time 500ms."),
                parsed.GetValue(cores) ?? Environment.ProcessorCount
            );
            Check(workload, parsed.GetValue(measure), parsed.GetValue(duration));

            var trial = parsed.GetValue(measure)
                ? new Trial(
                    workload,
                    parsed.GetValue(duration) ?? Trial.DefaultDuration,
                    workload.RecommendedMinThreads
                )
                : null;
            var scenario = trial?.Scenario ?? new Scenario { Name = "size", Phases = [] };
            var plan = new RunPlan(Launcher.Size, RepeatCommand.Of("asyncbench", parsed), scenario)
            {
                Out = parsed.GetValue(output),
            };
            var sizing = workload.Size(workload.RecommendedMinThreads);
            if (trial is null && plan.Out is null)
            {
                Console.Write(PlainText.Render(SizingSummary.Of(sizing)));
                return 0;
            }

            return Report
                .Measurement(plan)
                .Run(
                    (runner, cancellation) =>
                        trial?.Run(runner, cancellation) ?? runner.Snapshot() with { Complete = true, Sizing = sizing }
                );
        });
        return command;
    }

    private static void Check(Workload workload, bool measure, TimeSpan? duration)
    {
        var problem =
            workload.Rate is < ScenarioRules.MinRate or > ScenarioRules.MaxRate
                ? $"That makes {Text.Number(workload.Rate)} requests a second. "
                    + $"The range is {Text.Number(ScenarioRules.MinRate)} to {Text.Count(ScenarioRules.MaxRate)}."
            : !measure ? (duration is null ? null : "-d says how long to measure, so it needs --measure.")
            : workload.RecommendedMinThreads > MostThreadsToMeasure
                ? $"That takes {Text.Count(workload.RecommendedMinThreads)} threads, "
                    + $"and --measure runs at most {Text.Count(MostThreadsToMeasure)}. "
                    + "Measure one instance's share of the load."
            : (duration ?? Trial.DefaultDuration) < 2 * workload.RequestTime
                ? "Measure for at least twice the request time, with -d, or the load never builds up."
            : (duration ?? Trial.DefaultDuration) + workload.RequestTime + Phase.DefaultDrain > Duration.Longest
                ? "A measurement must end within 24h. Shorten -d."
            : null;
        if (problem is not null)
        {
            throw UserException.BadInput(problem);
        }
    }
}
