using AsyncBench.Commands;
using AsyncBench.Common.Hosting;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;
using AsyncBench.Diagnostics.Attaching;
using AsyncBench.Diagnostics.Tracing;

namespace AsyncBench.Diagnostics;

/// <summary>Which process to diagnose. Exactly one of the first four is set.</summary>
internal sealed record Patient(
    int? Id,
    string? Name,
    string? Port,
    IReadOnlyList<string>? Command,
    int? Cores,
    int? MinThreads
);

/// <summary>
/// One run of <c>diagnose</c>: gets hold of the process before the first request, watches it through the phases, and
/// lets go.
/// </summary>
internal sealed class Examination(Patient patient, Action<string> tell) : IDisposable
{
    /// <summary>Long enough for <c>dotnet run</c> to restore and build.</summary>
    private static readonly TimeSpan StartPatience = TimeSpan.FromMinutes(3);

    /// <summary>
    /// How long a service that is ready has to show up among the .NET processes, or one that runs has to start
    /// listening.
    /// </summary>
    private static readonly TimeSpan ShortPatience = TimeSpan.FromSeconds(5);

    private StartedService? _service;
    private Attachment? _process;
    private Watcher? _watcher;

    public Target Open(Phase phase, CancellationToken cancellation)
    {
        var hasLoad = phase.Request is not null;
        if (_watcher is null && patient.Command is { } command)
        {
            // Load on a service that was already there would be judged by the stacks of another.
            if (hasLoad && ServiceTarget.IsListening(phase, cancellation))
            {
                throw UserException.CouldNotMeasure(
                    "Something already listens at that URL, before the command was started. Stop it, "
                        + "or attach to it with --pid."
                );
            }

            tell($"Starting {command[0]}{(hasLoad ? ", and waiting until the URL accepts connections" : "")}...");
            _service = new StartedService(command, patient.Cores, patient.MinThreads);
        }
        else if (_watcher is null)
        {
            Watch(Attach(cancellation), cancellation);
        }

        var giveUpAt =
            Clock.Now + (patient.Command is not null || patient.Port is not null ? StartPatience : ShortPatience);
        var target = hasLoad
            ? ServiceTarget.Open(phase, keepWaiting: () => IsAlive() && Clock.Now < giveUpAt, cancellation)
            : new Target();
        if (_watcher is null)
        {
            Watch(
                FindStarted(target.Load?.Address.Port, hasLoad ? Clock.Now + ShortPatience : giveUpAt, cancellation),
                cancellation
            );
        }

        var watcher = _watcher!;
        watcher.BeginPhase(cancellation);
        return target with { Probe = watcher.Probe, Fault = () => watcher.Fault };
    }

    public RunResults Conclude(RunResults results, IReadOnlyList<string> allowed)
    {
        var diagnosis = _watcher?.Finish(allowed)
            ?? new Diagnosis { Verdict = Verdict.Unknown, Evidence = "No process was attached to." };
        if (results.Fault is not null && _service is { ExitCode: not null } && _service.LastLines.Any())
        {
            tell($"The command's last output:\n{string.Join('\n', _service.LastLines.Select(line => $"  {line}"))}");
        }

        // A load that never got through to the handlers says nothing about them.
        return results with
        {
            Diagnosis =
                diagnosis.Verdict == Verdict.NotStarved
                && results.Phases.Any(phase => phase is { Due: > 0, Succeeded: 0 })
                    ? diagnosis with
                    {
                        Verdict = Verdict.Unknown,
                        Evidence = "No request succeeded, so the code that answers them may never have run.",
                    }
                    : diagnosis,
        };
    }

    public void Dispose()
    {
        _watcher?.Dispose();
        _process?.Dispose();
        _service?.Dispose();
    }

    private Attachment Attach(CancellationToken cancellation)
    {
        if (patient.Port is not { } port)
        {
            return Attachment.ToProcess(patient.Id ?? Processes.Named(patient.Name!), cancellation);
        }

        tell($"Waiting for a process that is started with DOTNET_DiagnosticPorts={port}");
        return Attachment.ToPort(port, cancellation);
    }

    private Attachment FindStarted(int? port, TimeSpan giveUpAt, CancellationToken cancellation)
    {
        int? id;
        while ((id = _service!.FindService(port, cancellation)) is null)
        {
            if (!IsAlive() || Clock.Now > giveUpAt)
            {
                throw UserException.CouldNotMeasure(
                    "The command started no .NET process that can be attached to. "
                        + "Is DOTNET_EnableDiagnostics=0 set, or does it run in a container?"
                );
            }

            cancellation.WaitHandle.WaitOne(100);
            cancellation.ThrowIfCancellationRequested();
        }

        return Attachment.ToProcess(id.Value, cancellation);
    }

    private void Watch(Attachment process, CancellationToken cancellation)
    {
        _process = process;
        try
        {
            _watcher = new Watcher(process, patient.MinThreads, cancellation);
            tell($"Attached to process {process.Info.Id}.");
        }
        catch (PipeException fault)
        {
            throw UserException.CouldNotMeasure($"Cannot watch process {process.Info.Id}: {fault.Message}.");
        }
    }

    /// <summary>True, or else the reason why the service will never be ready.</summary>
    private bool IsAlive() =>
        (
            _service?.ExitCode is { } code
                ? $"The command exited with code {code} before the service was ready."
                : _watcher?.Fault
        )
            is { } fault
            ? throw UserException.CouldNotMeasure(fault)
            : true;
}
