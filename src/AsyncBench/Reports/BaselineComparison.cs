using AsyncBench.Cli.Wording;
using AsyncBench.Core.Analysis;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Reports;

/// <summary>The change from an earlier run, phase by phase.</summary>
internal static class BaselineComparison
{
    private static readonly Figure[] Compared =
        [Figure.Throughput, Figure.P50, Figure.P99, Figure.Threads, Figure.ErrorShare];

    public static IEnumerable<Section> Of(RunResults results, RunResults baseline)
    {
        var before = PhaseRuns.Measured(baseline);
        var after = PhaseRuns.Measured(results);
        var pairs = Match(before, after);
        var table = new Table(["phase", "figure", "baseline", "now", "change"], [.. pairs.SelectMany(Rows)]);
        var removed = before.Except(pairs.Select(pair => pair.Before));
        var added = after.Except(pairs.Select(pair => pair.After));
        List<string> notes =
        [
            .. Notes(results, baseline, pairs),
            .. removed.Select(phase => $"{phase.Name} is only in the baseline."),
            .. added.Select(phase => $"{phase.Name} is not in the baseline."),
        ];
        return Section.Finding("Change from the baseline", table, new Bullets(notes));
    }

    /// <summary>By name, or else in order: a fix often moves to another endpoint, and so to another name.</summary>
    private static List<Pair> Match(List<PhaseRuns> before, List<PhaseRuns> after)
    {
        var byName = before
            .Join(after, phase => phase.Name, phase => phase.Name, (old, now) => new Pair(old, now))
            .ToList();
        if (byName.Count == 0 && before.Count == after.Count)
        {
            return [.. before.Zip(after, (old, now) => new Pair(old, now))];
        }

        return byName;
    }

    private static IEnumerable<string[]> Rows(Pair pair)
    {
        var name = pair.After.Name;
        foreach (var figure in Compared)
        {
            yield return
            [
                name,
                FigureText.Title(figure),
                FigureText.Of(figure, pair.Before),
                FigureText.Of(figure, pair.After),
                Change(figure, pair),
            ];
            name = "";
        }
    }

    private static IEnumerable<string> Notes(RunResults results, RunResults baseline, List<Pair> pairs)
    {
        var repeats = pairs
            .Select(pair => Math.Min(pair.Before.Runs.Count, pair.After.Runs.Count))
            .DefaultIfEmpty()
            .Min();
        yield return repeats >= Spread.MinRepeatsToCompare
            ? "A change in brackets is within the noise: the ranges of the repeats overlap."
            : "Any of these changes may be noise. To tell, "
                + $"load both sides with --repeat {Spread.MinRepeatsToCompare} or more.";
        if (!baseline.Complete)
        {
            yield return "The baseline is incomplete.";
        }

        if (baseline.Diagnosis is { } old && results.Diagnosis is { } now)
        {
            yield return $"The verdict was {old.Verdict.Name()}, and is now {now.Verdict.Name()}.";
            foreach (var change in ChangedBlockers(old, now))
            {
                yield return change;
            }
        }

        var machineBefore = Setup.Describe(baseline.Environment);
        var machineAfter = Setup.Describe(results.Environment);
        if (machineBefore != machineAfter)
        {
            yield return Differs("The machine", machineBefore, machineAfter);
        }

        foreach (var pair in pairs)
        {
            var setupBefore = Setup.Describe(pair.Before);
            var setupAfter = Setup.Describe(pair.After);
            if (setupBefore != setupAfter)
            {
                yield return Differs($"The set-up of {pair.After.Name}", setupBefore, setupAfter);
            }
        }
    }

    /// <summary>A diagnosis without a verdict says nothing of what was there.</summary>
    private static IEnumerable<string> ChangedBlockers(Diagnosis old, Diagnosis now)
    {
        if (old.Verdict == Verdict.Unknown || now.Verdict == Verdict.Unknown)
        {
            return [];
        }

        var gone = old.Blockers.Where(blocker => !now.Blockers.Any(blocker.IsSameAs));
        var added = now.Blockers.Where(blocker => !old.Blockers.Any(blocker.IsSameAs));
        return
        [
            .. gone.Select(blocker => $"Blocker no longer seen: {BlockerSummary.Place(blocker)}."),
            .. added.Select(blocker => $"New blocker: {BlockerSummary.Place(blocker)}."),
        ];
    }

    private static string Differs(string what, string before, string after) =>
        $"{what} differs. Baseline: {before}. Now: {after}.";

    private static string Change(Figure figure, Pair pair)
    {
        var before = pair.Before.SpreadOf(figure);
        var after = pair.After.SpreadOf(figure);
        if (before is null || after is null)
        {
            return Text.Unknown;
        }

        // The change from or to a lower bound could be any amount.
        if (pair.Before.IsLowerBound(figure) || pair.After.IsLowerBound(figure))
        {
            return Text.Unknown;
        }

        var change = Change(before.Median, after.Median);
        var isWithinNoise = after.DiffersFrom(before) is false;
        return isWithinNoise ? $"({change})" : change;
    }

    private static string Change(double before, double after)
    {
        if (before == after)
        {
            return "none";
        }

        if (before == 0)
        {
            return "up from 0";
        }

        var sign = after > before ? "+" : "";
        return sign + Text.Percent((after / before) - 1);
    }

    private sealed record Pair(PhaseRuns Before, PhaseRuns After);
}
