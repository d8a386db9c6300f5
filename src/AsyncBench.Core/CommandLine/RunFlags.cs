using System.CommandLine;
using AsyncBench.Common.Hosting;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.CommandLine;

/// <summary>
/// The flags of every command that measures: how often to print, where to save, and what fails the run.
/// </summary>
public sealed class RunFlags
{
    private const int MaxRepeats = 100;

    private static readonly TimeSpan ShortestInterval = TimeSpan.FromMilliseconds(100);

    private readonly Option<TimeSpan?> _interval = Flag.Of<TimeSpan?>(
        "--interval TIME",
        "The time between two lines.",
        text => ParseInterval(text),
        "3s"
    );
    private readonly Option<string?> _out = Flag.Text(
        "--out DIR",
        "The folder to save the results in. It must hold none yet."
    );
    private readonly Option<int?> _repeat = Flag.Count(
        "--repeat N",
        "Run the phases N times in turn, and report median and range.",
        1,
        MaxRepeats
    );
    private readonly Option<Gate[]> _gates = GateFlag();

    public RunFlags(Command command, bool repeats) =>
        Array.ForEach<Option>(
            repeats ? [_repeat, _interval, _out, _gates] : [_interval, _out, _gates],
            command.Options.Add
        );

    public static Option<Gate[]> GateFlag() =>
        Flag.Repeatable(
            "--fail-if EXPRESSION",
            "Exit with 3 if this holds in any phase, such as \"p99>250ms\" or \"errors>1%\".",
            Gate.Parse
        );

    public static Scenario WithGates(Scenario scenario, Gate[]? gates) =>
        scenario with
        {
            FailIf = [.. scenario.FailIf.Union((gates ?? []).Select(gate => gate.Expression))],
        };

    public RunPlan Plan(ParseResult parsed, Launcher launcher, Scenario scenario)
    {
        scenario = WithGates(scenario, parsed.GetValue(_gates));
        if (
            launcher != Launcher.Diagnose
            && scenario.FailIf.Select(Gate.Parse).OfType<VerdictGate>().FirstOrDefault() is { } gate
        )
        {
            throw UserException.BadInput(
                $"--fail-if {gate.Expression} needs a verdict, which only 'asyncbench diagnose' gives. Here, "
                    + "try \"time-to-ideal>5s\"."
            );
        }

        return new RunPlan(
            launcher,
            RepeatCommand.Of(launcher == Launcher.WebClient ? "WebClient" : "asyncbench", parsed),
            scenario
        )
        {
            Interval = parsed.GetValue(_interval) ?? RunPlan.DefaultInterval,
            Repeats = parsed.GetValue(_repeat) ?? 1,
            Out = parsed.GetValue(_out),
        };
    }

    private static TimeSpan ParseInterval(string text) =>
        Duration.Parse(text) is var interval && interval >= ShortestInterval
            ? interval
            : throw new FormatException($"the shortest interval is {Duration.Format(ShortestInterval)}");
}
