using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Analysis.Scans;

/// <summary>
/// Finds where the application's code blocked a pool thread in a command's processes, such as test hosts.
/// </summary>
public static class CommandAnalyzer
{
    /// <summary>A library that the application did not ask to block may wait once or twice as it starts.</summary>
    private const int MinUnaskedWaits = 5;

    private static readonly string[] LifetimeMethods =
        [".StartAsync", ".StartingAsync", ".StopAsync", ".StoppingAsync"];

    /// <param name="hasMissedProcess">Whether a process could not be recorded.</param>
    /// <param name="allowed">The patterns of <c>--allow</c>, and the entries of <c>--allow-file</c>.</param>
    public static Diagnosis Analyze(
        IReadOnlyList<Recording> recordings,
        bool hasMissedProcess,
        IReadOnlyList<string> allowed)
    {
        var all = recordings.SelectMany(WaitsOfApplication).ToList();
        var counted = all
            .GroupBy(wait => (wait.Thread.Site, wait.Thread.Stack.NearestApplicationFrame?.Id))
            .SelectMany(place => KeepBlocking([.. place]));
        var verdict = new ScanVerdict(all, allowed);
        var blockers = verdict.Blockers.Group(counted).Select(group => group.Blocker with
        {
            Routes = [.. group.Times.Select(time => time.Thread.Thread.Route).OfType<string>().Distinct().Order()],
        });
        var facts = new VerdictFacts(VerdictReason.CommandScanned)
        {
            Processes = recordings.Count(recording => recording.HasApplicationCode),
        };
        VerdictReason? doubt = facts.Processes == 0 ? VerdictReason.NoApplicationCode : null;
        var hasGaps = hasMissedProcess || recordings.Any(recording => recording.HasLostEvents);
        return verdict.Decide([.. blockers], facts, hasGaps ? VerdictReason.LostEvents : doubt);
    }

    private static IEnumerable<BlockedTime> WaitsOfApplication(Recording recording)
    {
        var stacks = recording.Waits.Select(wait => wait.Stack).ToHashSet();
        var hasHost = stacks.Any(stack => stack.Frames.Any(frame => frame.Owner == Owner.Tests || IsHosting(frame)));
        stacks.RemoveWhere(stack => !IsOfApplication(stack) || IsStartOrStop(stack, hasHost));
        return PoolWaits.In(recording).Where(wait => stacks.Contains(wait.Thread.Stack));
    }

    /// <summary>A test's fake that sleeps is the test's own wait, whoever calls it.</summary>
    private static bool IsOfApplication(CallStack stack) =>
        stack.Frames.FirstOrDefault(
            frame => frame.Owner is Owner.Application or Owner.Tests)?.Owner == Owner.Application;

    /// <param name="hasHost">Without one, Main is where a program does its work.</param>
    private static bool IsStartOrStop(CallStack stack, bool hasHost)
    {
        if (stack.IsStartOfRequest || BlockerContexts.Of(stack) == BlockerContext.BackgroundService)
        {
            return false;
        }

        var outermost = stack.ApplicationFrames[^1];
        var isLifetime = Array.Exists(LifetimeMethods, name => outermost.Name.EndsWith(name, StringComparison.Ordinal));
        return stack.Frames.Any(IsHosting) || (hasHost && (outermost.IsMain || isLifetime));
    }

    private static bool IsHosting(Frame frame) =>
        frame.Assembly.StartsWith("Microsoft.Extensions.Hosting", StringComparison.Ordinal)
        || frame.Assembly == "Microsoft.AspNetCore.Mvc.Testing";

    /// <summary>
    /// Tests run side by side in a cold process, so they meet at locks and wait for the compiler. Neither counts.
    /// </summary>
    private static List<BlockedTime> KeepBlocking(List<BlockedTime> place)
    {
        var stack = place[0].Thread.Stack;
        var isAskedFor = PoolWaits.IsApplicationsOwn(place[0])
            || (BlockerContexts.Of(stack) == BlockerContext.Call && stack.LibraryCall is { IsAspNetCore: false });
        var certain = PoolWaits.Certain(place);
        if (certain.Count > 0)
        {
            return isAskedFor || certain.Count >= MinUnaskedWaits ? certain : [];
        }

        var calls = place.FindAll(wait => wait.Thread.Stack is { IsInNativeCall: true, Wait.Proof: not WaitProof.Lock }
            || wait.Thread.Site.Kind == WaitKind.SpinWait);
        return isAskedFor && PoolWaits.AreLongAndRepeated(calls) ? calls : [];
    }
}
