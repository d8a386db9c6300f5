using System.Text.Json;
using AsyncBench.Core.Analysis;
using AsyncBench.Core.Results;

namespace AsyncBench.Cli.Wording;

/// <summary>A verdict's name, what it means, and the evidence for it.</summary>
public static class VerdictText
{
    /// <summary>As results.json and <c>--fail-if</c> spell it.</summary>
    public static string Name(this Verdict verdict) => JsonNamingPolicy.KebabCaseLower.ConvertName($"{verdict}");

    internal static string Meaning(Verdict verdict) =>
        verdict switch
        {
            Verdict.Starved => "Pool threads are blocked, and work waits for them.",
            Verdict.Blocking =>
                "Pool threads block. There are enough for now, but a cold start or a burst will starve.",
            Verdict.CpuBound => "Work waits, but for the CPU: more threads would not help.",
            Verdict.NotStarved => "The thread pool is fine, however slow the replies may be.",
            _ => "The data does not allow a verdict.",
        };

    internal static string Evidence(Diagnosis diagnosis, VerdictFacts facts)
    {
        var evidence = Describe(facts, diagnosis.Snapshots, diagnosis.Process?.Cores);
        if (diagnosis.Endpoints.Count > 0)
        {
            return $"{evidence} {ScanSummary.Coverage(diagnosis.Endpoints)}".TrimStart();
        }

        if (diagnosis.Parked.Count == 0)
        {
            return evidence;
        }

        var places = diagnosis.Parked.Select(thread => $"{thread.Method ?? "the runtime"} ({thread.BlockedIn})");
        return $"{evidence} Not counted, since load does not add to it: "
            + $"a lone pool thread that waited in {Text.List(places.Distinct())}.";
    }

    private static string Describe(VerdictFacts facts, int snapshots, int? cores) =>
        facts.Reason switch
        {
            VerdictReason.NotAttached => "No process was attached to.",
            VerdictReason.TooLittleData =>
                $"There is too little data: {Text.Count(snapshots, "readable snapshot")} and "
                    + $"{Text.Count(facts.CounterReadings ?? 0, "reading")} of the counters.",
            VerdictReason.LostEvents =>
                "No blocking was seen, but the process lost some of its events, so it may have been missed.",
            VerdictReason.NativeAot =>
                "A Native AOT program gives no stacks. Diagnose the same code in a build that is not AOT.",
            VerdictReason.WorksOnOwnThreads =>
                "The service does its work on threads of its own, and no pool thread was blocked.",
            VerdictReason.NoWork =>
                "The service did next to no work: "
                    + $"its pool finished {Text.Count(facts.CompletedWorkItems ?? 0, "item")} "
                    + $"in {Text.Seconds(facts.Seconds)}. Watch it under load.",
            VerdictReason.NoRequestSucceeded =>
                "No request succeeded, so the code that answers them may never have run.",
            VerdictReason.UnexplainedWait =>
                $"Work waited for threads that neither blocked nor ran, {QueueAndCpu(facts, cores)}.",
            VerdictReason.NoTrouble =>
                $"Work never waited for long, on at most {Threads(facts.PeakThreads)}. "
                    + $"{BlockedSnapshots(facts, snapshots)}",
            VerdictReason.ThreadsRunning =>
                $"{Threads(facts.RunningThreads)} running and none blocked, {QueueAndCpu(facts, cores)}.",
            VerdictReason.RareBlocking when facts.RecordedWaits is { } waits =>
                $"Pool threads waited {Text.Count(waits, "time")} at one place, "
                    + $"{Text.Number(facts.BlockedThreads)} threads on average.",
            VerdictReason.RareBlocking =>
                $"A pool thread was blocked at one place in {facts.BlockedSnapshots} of {snapshots} snapshots, "
                    + $"{Text.Number(facts.BlockedThreads)} threads on average.",
            VerdictReason.ThreadsBlocked =>
                $"{Threads(facts.BlockedThreads)} blocked and {Text.Count(facts.RunningThreads)} running, "
                    + $"{QueueAndCpu(facts, cores)}.",
            VerdictReason.EndpointsScanned => "",
            VerdictReason.NoEndpointReached => "No endpoint answered with a success, so its code may never have run.",
            VerdictReason.WrongProcess =>
                "The process did not serve these requests through ASP.NET Core. Name the one behind the URL.",
            VerdictReason.CommandScanned =>
                $"The application's code ran in {Text.Count(facts.Processes)} of the command's .NET processes.",
            VerdictReason.NoApplicationCode =>
                "No .NET process of the command loaded the application, other than the SDK and the tests. "
                    + "If both are one assembly, name it with --own.",
            _ => throw new ArgumentOutOfRangeException(nameof(facts)),
        };

    private static string Threads(double? count) =>
        Text.Count(Math.Round(count ?? 0, MidpointRounding.AwayFromZero), "pool thread");

    private static string BlockedSnapshots(VerdictFacts facts, int snapshots) =>
        facts.BlockedSnapshots == 0
            ? $"None was blocked in any of {snapshots} snapshots."
            : $"One was blocked in {facts.BlockedSnapshots} of {snapshots} snapshots, which is under the threshold.";

    private static string QueueAndCpu(VerdictFacts facts, int? cores)
    {
        var text = $"with up to {Text.Count(facts.PeakQueueLength)} work items waiting and "
            + $"{Text.Number(facts.CpuCores)} of {Text.Count(cores)} cores in use";
        if (facts.PoolWaitMs >= 1)
        {
            text += $"; work waited an estimated {Text.Ms(facts.PoolWaitMs)} for a thread";
        }

        return CpuLoad.IsQuotaUsedUp(facts.ThrottledShare)
            ? $"{text}; the CPU quota was used up {Text.Percent(facts.ThrottledShare)} of the time"
            : text;
    }
}
