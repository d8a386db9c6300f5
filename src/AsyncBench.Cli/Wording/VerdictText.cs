using System.Text.Json;
using AsyncBench.Core.Analysis;
using AsyncBench.Core.Results;

namespace AsyncBench.Cli.Wording;

/// <summary>A verdict's name, what it means, and the evidence for it.</summary>
public static class VerdictText
{
    /// <summary>As results.json and <c>--fail-if</c> spell it.</summary>
    public static string Name(this Verdict verdict) => JsonNamingPolicy.KebabCaseLower.ConvertName($"{verdict}");

    /// <param name="facts">Without a queue's length, nothing is known of whether the threads were enough.</param>
    internal static string Meaning(Verdict verdict, VerdictFacts? facts) =>
        verdict switch
        {
            Verdict.Blocking when facts is { PeakQueueLength: null, Reason: not VerdictReason.RareBlocking } =>
                "Pool threads block, and with enough load the pool starves.",
            Verdict.NotStarved when facts?.Reason == VerdictReason.SingleMoment => "No blocking shows.",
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
        return $"{evidence} Not counted, since it may be there whatever the load: "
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
                "No blocking was seen, but a part of the data was lost, so it may have been missed.",
            VerdictReason.NativeAot =>
                "A Native AOT program gives no stacks. Diagnose the same code in a build that is not AOT.",
            VerdictReason.WorksOnOwnThreads =>
                "The service does its work on threads of its own, and no pool thread was blocked.",
            VerdictReason.NoWork when facts.CompletedWorkItems is null =>
                "No pool thread was seen to work. Record the service under load.",
            VerdictReason.NoWork =>
                "The service did next to no work: "
                    + $"its pool finished {Text.Count(facts.CompletedWorkItems ?? 0, "item")} "
                    + $"in {Text.Seconds(facts.Seconds)}. Watch it under load.",
            VerdictReason.NoRequestSucceeded =>
                "No request succeeded, so the code that answers them may never have run.",
            VerdictReason.UnexplainedWait =>
                $"Work waited for threads that neither blocked nor ran, {QueueAndCpu(facts, cores)}.",
            VerdictReason.NoTrouble when facts.PeakThreads is null => BlockedSnapshots(facts, snapshots),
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
            VerdictReason.SingleMoment => AtOneMoment(facts, snapshots),
            VerdictReason.NoPoolThreads =>
                "None of these stacks is a pool thread's. Take those of all threads, under load.",
            VerdictReason.ManyInNativeCode =>
                "Many pool threads were in one native call, and a single moment cannot show whether they worked or "
                    + "waited. Diagnose the running process.",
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

    private static string AtOneMoment(VerdictFacts facts, int moments)
    {
        var when = moments > 1 ? $"At the worst of {moments} moments" : "At this moment";
        var queue = facts.PeakQueueLength is { } length
            ? $"with {Text.Count(length, "work item")} waiting."
            : "and it does not show whether work waited.";
        var caveat = facts.BlockedThreads == 0 ? " Blocking at other moments would not show." : "";
        var verb = facts.PeakThreads == 1 ? "was" : "were";
        return $"{when}, {Text.Count(facts.BlockedThreads)} of {Threads(facts.PeakThreads)} {verb} blocked and "
            + $"{Text.Count(facts.RunningThreads)} running, {queue}{caveat}";
    }

    private static string Threads(double? count) =>
        Text.Count(Math.Round(count ?? 0, MidpointRounding.AwayFromZero), "pool thread");

    private static string BlockedSnapshots(VerdictFacts facts, int snapshots) =>
        facts.BlockedSnapshots == 0
            ? $"No pool thread was blocked in any of {snapshots} snapshots."
            : $"One was blocked in {facts.BlockedSnapshots} of {snapshots} snapshots, which is under the threshold.";

    private static string QueueAndCpu(VerdictFacts facts, int? cores)
    {
        var text = facts.PeakQueueLength is null
            ? "with no counters to show the queue"
            : $"with up to {Text.Count(facts.PeakQueueLength)} work items waiting and "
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
