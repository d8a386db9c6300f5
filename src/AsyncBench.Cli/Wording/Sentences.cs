using AsyncBench.Core.Results;

namespace AsyncBench.Cli.Wording;

/// <summary>Writes the sentences that results.json holds beside its kinds and numbers.</summary>
public static class Sentences
{
    /// <summary>A part with a sentence but no kinds, as in a file of an earlier release, keeps its sentence.</summary>
    public static RunResults AddTo(RunResults results) =>
        results with
        {
            Phases = [.. results.Phases.Select(AddTo)],
            Gates = [.. results.Gates.Select(gate => AddTo(gate, results))],
            Diagnosis = results.Diagnosis is null ? null : AddTo(results.Diagnosis),
        };

    internal static Diagnosis AddTo(Diagnosis diagnosis)
    {
        if (diagnosis.Facts is not { } facts)
        {
            return diagnosis;
        }

        return diagnosis with
        {
            Evidence = VerdictText.Evidence(diagnosis, facts),
            Blockers = [.. diagnosis.Blockers.Select(blocker => AddTo(blocker, diagnosis))],
            FirstUse = [.. diagnosis.FirstUse.Select(blocker => AddTo(blocker, diagnosis))],
            Background = [.. diagnosis.Background.Select(blocker => AddTo(blocker, diagnosis))],
        };
    }

    private static Blocker AddTo(Blocker blocker, Diagnosis diagnosis) =>
        blocker.WaitKind is { } wait ? blocker with { Fix = BlockerAdvice.For(blocker, wait, diagnosis) } : blocker;

    private static PhaseResult AddTo(PhaseResult phase) =>
        phase.DoubtKinds.Count == 0 ? phase : phase with { Doubts = [.. phase.DoubtKinds.Select(DoubtText.Describe)] };

    private static GateResult AddTo(GateResult gate, RunResults results) =>
        gate.Reason is null ? gate : gate with { Finding = GateText.Finding(gate, results) };
}
