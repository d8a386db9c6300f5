using AsyncBench.Cli.Wording;
using AsyncBench.Common.CommandLine;
using AsyncBench.Core.Results;

namespace AsyncBench.Cli.Session;

/// <summary>A run's exit code, and the lines on standard error that explain it.</summary>
public static class Conclusion
{
    public static ExitCode ExitCodeOf(RunResults results)
    {
        if (results.Interrupted)
        {
            return ExitCode.Interrupted;
        }

        if (results.CommandExitCode is not (null or 0))
        {
            return ExitCode.CouldNotMeasure;
        }

        if (results.Gates.Any(gate => !gate.Passed))
        {
            return ExitCode.GateFailed;
        }

        var isSizingUntested = results.Sizing?.Measured is { Passed: null };
        if (!results.Complete || FailedPhases(results).Any() || isSizingUntested)
        {
            return ExitCode.CouldNotMeasure;
        }

        return ExitCode.Success;
    }

    /// <param name="outputError">Why the results could not be saved or printed, if they could not.</param>
    /// <returns>The exit code.</returns>
    public static int Print(RunResults results, string? outputError = null)
    {
        var errors = Errors(results).ToList();
        if (outputError is not null)
        {
            errors.Add(outputError);
        }

        foreach (var error in errors)
        {
            Terminal.PrintError($"error: {PlainText.Safe(error)}");
        }

        var failedGates = results.Gates.Where(gate => !gate.Passed);
        foreach (var gate in failedGates)
        {
            Terminal.PrintError(PlainText.Safe(GateText.Describe(gate)));
        }

        var exitCode = ExitCodeOf(results);
        if (exitCode == ExitCode.Success && outputError is not null)
        {
            return (int)ExitCode.CouldNotMeasure;
        }

        return (int)exitCode;
    }

    private static IEnumerable<string> Errors(RunResults results)
    {
        if (results.Fault is { } fault)
        {
            return [fault];
        }

        return results.Interrupted ? [] : FailedPhases(results).Select(PhaseText.DescribeNoSuccess).Distinct();
    }

    /// <summary>
    /// The phases without a success. Only for <c>load</c> do timeouts count: the other commands look for starvation,
    /// and to them a server that is too slow to answer is a measurement.
    /// </summary>
    private static IEnumerable<PhaseResult> FailedPhases(RunResults results) =>
        results.Phases
            .Where(phase => phase.NoneSucceeded)
            .Where(phase => results.Launcher == Launcher.Load || phase.GotOnlyErrors);
}
