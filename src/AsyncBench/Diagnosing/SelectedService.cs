using AsyncBench.Common;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Load.Http;
using AsyncBench.Diagnostics.Sources.Live;
using AsyncBench.Servers;

namespace AsyncBench.Diagnosing;

/// <summary>The user's service: started if need be, and attached to before its first request.</summary>
internal sealed class SelectedService(ProcessSelector selector, Action<string> tell, TimeProvider time) : IDisposable
{
    /// <summary>Long enough for <c>dotnet run</c> to restore and build.</summary>
    private static readonly TimeSpan StartTimeout = TimeSpan.FromMinutes(3);

    /// <summary>How long a running service gets to listen, and a listening one to show as a .NET process.</summary>
    private static readonly TimeSpan ReadyTimeout = TimeSpan.FromSeconds(5);

    private StartedService? _started;
    private Attachment? _attachment;
    private IDisposable? _suspendGuard;

    /// <summary>The pool's minimum, where it is known.</summary>
    public int? MinThreads => (selector as ProcessSelector.Start)?.MinThreads;

    /// <param name="url">Where it will be sent requests; null if it is only watched.</param>
    public Attachment Attach(Uri? url, CancellationToken cancellation)
    {
        _attachment = selector switch
        {
            ProcessSelector.Id id => Attachment.ToProcess(id.Value, cancellation),
            ProcessSelector.Name name => Attachment.ToProcess(Processes.FindByName(name.Value), cancellation),
            ProcessSelector.DiagnosticPort port => WaitAtPort(port.Path, cancellation),
            ProcessSelector.Start start => Start(start, url, cancellation),
            _ => throw new InvalidOperationException("The process is selected in an unknown way."),
        };
        if (url is null || Addresses.FindListening(url, cancellation) is null)
        {
            _attachment.WaitUntilPastStartUp(time, cancellation);
        }

        _suspendGuard = SuspendGuard.Start(tell);
        return _attachment;
    }

    /// <param name="fault">Why the service will never listen; null while it may.</param>
    public void WaitUntilListening(Uri url, Func<string?> fault, CancellationToken cancellation)
    {
        var mayBeStarting = selector is ProcessSelector.Start or ProcessSelector.DiagnosticPort;
        var timeout = mayBeStarting ? StartTimeout : ReadyTimeout;
        if (WaitFor(() => Addresses.FindListening(url, cancellation), fault, timeout, cancellation) is null)
        {
            throw ServiceTargets.NotListening(url);
        }
    }

    /// <summary>For a run that failed: what a started service printed before it ended.</summary>
    public void TellLastOutput()
    {
        if (_started?.OutputIfEnded() is { Count: > 0 } lines)
        {
            tell(string.Join("\n  ", ["The command's last output:", .. lines]));
        }
    }

    public void Dispose()
    {
        _suspendGuard?.Dispose();
        _attachment?.Dispose();
        _started?.Dispose();
    }

    private Attachment WaitAtPort(string path, CancellationToken cancellation)
    {
        tell($"Waiting for a process that is started with DOTNET_DiagnosticPorts={path}");
        return Attachment.ToPort(path, cancellation);
    }

    private Attachment Start(ProcessSelector.Start start, Uri? url, CancellationToken cancellation)
    {
        // Requests to a service that was already there would be judged by the stacks of another.
        if (url is not null && Addresses.FindListening(url, cancellation) is not null)
        {
            throw UserException.CouldNotMeasure(
                "Something already listens at that URL, before the command was started. "
                    + "Stop it, or attach to it with --pid.");
        }

        var waiting = url is null ? "" : ", and waiting until the URL accepts connections";
        tell($"Starting {start.Command[0]}{waiting}...");
        var started = StartedService.Start(start, time);
        _started = started;
        if (url is not null)
        {
            WaitUntilListening(url, fault: () => null, cancellation);
        }

        var timeout = url is null ? StartTimeout : ReadyTimeout;
        return WaitFor(() => started.TryAttach(url?.Port, cancellation), fault: () => null, timeout, cancellation)
            ?? throw UserException.CouldNotMeasure(
                "The command started no .NET process that can be attached to. "
                    + "Is DOTNET_EnableDiagnostics=0 set, or does it run in a container?");
    }

    /// <summary>Null if the time ran out. A service that has ended will never be ready, and throws at once.</summary>
    private T? WaitFor<T>(Func<T?> attempt, Func<string?> fault, TimeSpan timeout, CancellationToken cancellation)
        where T : class
    {
        return Retry.Until(Attempt, timeout, time, cancellation);

        T? Attempt(TimeSpan waited)
        {
            if (attempt() is { } result)
            {
                return result;
            }

            if (_started?.ExitCode is { } code)
            {
                throw UserException.CouldNotMeasure(
                    $"The command exited with code {code} before the service was ready.");
            }

            if (fault() is { } reason)
            {
                throw UserException.CouldNotMeasure(reason);
            }

            return null;
        }
    }
}
