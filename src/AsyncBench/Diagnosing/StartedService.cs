using System.Diagnostics;
using AsyncBench.Diagnostics.Sources.Live;

namespace AsyncBench.Diagnosing;

/// <summary>The user's command, started by this process and ended with it. The service may be its descendant.</summary>
internal sealed class StartedService : IDisposable
{
    /// <summary>The crash of a service is noticed a moment before the command that started it exits.</summary>
    private static readonly TimeSpan ExitTimeout = TimeSpan.FromSeconds(2);

    private readonly Process _process;
    private readonly ServiceFinder _finder;
    private readonly List<Watchdog> _watchdogs;
    private readonly OutputTail _output;
    private readonly OutputTail _errors;

    private StartedService(Process process, ServiceFinder finder)
    {
        _process = process;
        _finder = finder;
        _watchdogs = [Watchdog.Start(process.Id)];
        _output = OutputTail.Follow(process.StandardOutput);
        _errors = OutputTail.Follow(process.StandardError);
    }

    /// <summary>The exit code, once the command has ended.</summary>
    public int? ExitCode => _process.HasExited ? _process.ExitCode : null;

    public static StartedService Start(ProcessSelector.Start selector, TimeProvider time)
    {
        // The output is not passed on: a service that logs each request would bury the run's own lines.
        var start = UserCommand.StartInfo(selector);
        start.RedirectStandardInput = true;
        start.RedirectStandardOutput = true;
        start.RedirectStandardError = true;
        var finder = new ServiceFinder(time);
        start.Environment[ServiceFinder.Variable] = finder.Marker;
        return new StartedService(UserCommand.Start(start), finder);
    }

    /// <summary>Null while the command has started no .NET process.</summary>
    /// <param name="port">Where the service listens, to choose among several.</param>
    public Attachment? TryAttach(int? port, CancellationToken cancellation)
    {
        if (_finder.Find(port, cancellation) is not { } id)
        {
            return null;
        }

        // A script may end, or be killed, and leave the service behind.
        if (id != _process.Id)
        {
            _watchdogs.Add(Watchdog.Start(id));
        }

        return Attachment.ToProcess(id, cancellation);
    }

    /// <summary>The last output, or none while the command runs. It may hold secrets, so it is never saved.</summary>
    public List<string> OutputIfEnded()
    {
        if (!_process.WaitForExit(ExitTimeout))
        {
            return [];
        }

        return [.. _output.ReadToEnd(ExitTimeout), .. _errors.ReadToEnd(ExitTimeout)];
    }

    public void Dispose()
    {
        foreach (var watchdog in _watchdogs)
        {
            watchdog.Dispose();
        }

        _process.Dispose();
    }
}
