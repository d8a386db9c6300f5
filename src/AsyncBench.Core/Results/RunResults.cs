using System.Diagnostics;
using System.Reflection;
using System.Runtime.InteropServices;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Results;

/// <summary>What started a run. Advice is given in its terms.</summary>
public enum Launcher
{
    WebClient,
    Run,
    Load,
    Diagnose,
    Size,
    Scan,
    Watch,
}

/// <summary>The content of results.json. A value that was not measured is null.</summary>
public sealed record RunResults
{
    public const int CurrentFormat = 1;

    public required int FormatVersion { get; init; }

    public required bool Complete { get; init; }

    public bool Interrupted { get; init; }

    /// <summary>What ended the run early.</summary>
    public string? Fault { get; init; }

    /// <summary>That of the command which <c>scan</c> ran to its end.</summary>
    public int? CommandExitCode { get; init; }

    public required DateTimeOffset StartedAt { get; init; }

    public required Launcher Launcher { get; init; }

    /// <summary>The command that repeats the run, without secrets.</summary>
    public required string CommandLine { get; init; }

    public required RunEnvironment Environment { get; init; }

    public required Scenario Scenario { get; init; }

    public int Repeats { get; init; } = 1;

    public required IReadOnlyList<PhaseResult> Phases { get; init; }

    public IReadOnlyList<GateResult> Gates { get; init; } = [];

    public Diagnosis? Diagnosis { get; init; }

    public Incident? Incident { get; init; }

    public Sizing? Sizing { get; init; }
}

/// <summary>The machine that the client ran on.</summary>
public sealed record RunEnvironment(
    string Version,
    string Runtime,
    string Os,
    string Architecture,
    int Cores,
    bool DebuggerAttached)
{
    public static RunEnvironment Current =>
        new(
            Assembly.GetExecutingAssembly().GetName().Version!.ToString(3),
            RuntimeInformation.FrameworkDescription,
            RuntimeInformation.OSDescription,
            $"{RuntimeInformation.ProcessArchitecture}",
            System.Environment.ProcessorCount,
            Debugger.IsAttached);
}
