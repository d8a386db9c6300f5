using System.CommandLine;
using AsyncBench.Common;
using AsyncBench.Common.CommandLine;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Cli.Flags;

/// <summary>The flags that say how often to print, where to save, and what fails the run.</summary>
public sealed class RunFlags(bool allowsRepeats)
{
    private static readonly Bounds Repeats = new(1, 100);
    private static readonly TimeSpan MinInterval = TimeSpan.FromMilliseconds(100);

    private readonly Option<int?> _repeat =
        Flag.Count("--repeat N", "Run the phases N times in turn, and report median and range.", Repeats);
    private readonly Option<TimeSpan?> _interval =
        Flag.Of("--interval TIME", "The time between two lines.", ParseInterval, "3s");
    private readonly Option<string?> _out = OutFlag();
    private readonly Option<Gate[]> _gates = GateFlag();

    public IReadOnlyList<Option> Options =>
        allowsRepeats ? [_repeat, _interval, _out, _gates] : [_interval, _out, _gates];

    public static Option<string?> OutFlag() =>
        Flag.Text("--out DIR", "The folder to save the results in. It must hold none yet.");

    public static Option<Gate[]> GateFlag() =>
        Flag.Repeatable(
            "--fail-if EXPRESSION",
            "Exit with 3 if this is true of any phase, such as \"p99>250ms\" or \"errors>1%\".",
            Gate.Parse);

    public static Scenario WithGates(Scenario scenario, Gate[]? gates)
    {
        var added = (gates ?? []).Select(gate => gate.Expression);
        return scenario with { FailIf = [.. scenario.FailIf.Union(added)] };
    }

    public string? Folder(ParseResult parsed) => parsed.GetValue(_out);

    public RunPlan Plan(ParseResult parsed, Launcher launcher, Scenario scenario)
    {
        scenario = WithGates(scenario, parsed.GetValue(_gates));
        RefuseGatesWithoutVerdict(scenario, launcher);
        var program = launcher == Launcher.WebClient ? "WebClient" : "asyncbench";
        return new RunPlan(launcher, RepeatCommand.Of(program, parsed), scenario)
        {
            Interval = parsed.GetValue(_interval) ?? RunPlan.DefaultInterval,
            Repeats = parsed.GetValue(_repeat) ?? 1,
        };
    }

    /// <summary><c>load</c> cannot see the thread pool. WebServer's probe shows starvation, but no stacks.</summary>
    private static void RefuseGatesWithoutVerdict(Scenario scenario, Launcher launcher)
    {
        var gates = scenario.FailIf.Select(Gate.Parse).ToList();
        var verdictGate = gates.OfType<VerdictGate>().FirstOrDefault();
        if (launcher == Launcher.Load && verdictGate is not null)
        {
            throw UserException.BadInput(
                $"--fail-if {verdictGate.Expression} needs a verdict on your service, "
                    + "which only 'asyncbench diagnose' gives.");
        }

        if (launcher != Launcher.Diagnose && gates.Contains(VerdictGate.Blocking))
        {
            throw UserException.BadInput(
                "--fail-if blocking needs stacks, which only 'asyncbench diagnose' and 'scan' take. "
                    + "Here, try --fail-if starved.");
        }
    }

    private static TimeSpan? ParseInterval(string text)
    {
        var interval = Duration.Parse(text);
        if (interval < MinInterval)
        {
            throw new FormatException($"the shortest interval is {Duration.Format(MinInterval)}");
        }

        return interval;
    }
}
