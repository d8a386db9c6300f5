using AsyncBench.Cli.Flags;

namespace AsyncBench.Diagnosing;

/// <summary>Which process to diagnose.</summary>
internal abstract record ProcessSelector
{
    /// <summary>As it is given on a command line, without secrets.</summary>
    public IEnumerable<string> Words() =>
        this switch
        {
            Id id => ["--pid", $"{id.Value}"],
            Name name => ["--process", name.Value],
            DiagnosticPort port => ["--diagnostic-port", port.Path],
            Start start => RepeatCommand.MaskStarted(start.Command),
            _ => throw new InvalidOperationException("The process is selected in an unknown way."),
        };

    public sealed record Id(int Value) : ProcessSelector;

    public sealed record Name(string Value) : ProcessSelector;

    /// <summary>The process that connects to this port.</summary>
    public sealed record DiagnosticPort(string Path) : ProcessSelector;

    /// <summary>The process that this command starts.</summary>
    public sealed record Start(IReadOnlyList<string> Command, int? Cores, int? MinThreads) : ProcessSelector;
}
