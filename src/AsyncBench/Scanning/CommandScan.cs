using System.Diagnostics;
using AsyncBench.Common;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Diagnosing;
using AsyncBench.Diagnostics.Analysis.Scans;
using AsyncBench.Diagnostics.Sources.Live;

namespace AsyncBench.Scanning;

/// <summary>A scan of whatever a command does, such as <c>dotnet test</c>. Its output passes through.</summary>
internal static class CommandScan
{
    /// <summary>Ctrl+C reaches the command too, which gets this long to end by itself.</summary>
    private static readonly TimeSpan ExitTimeout = TimeSpan.FromSeconds(5);

    public static RunResults Run(ProcessSelector.Start command, Blame blame, RunLog log, CancellationToken cancellation)
    {
        using var recorder = new CommandRecorder(log.Time);
        using var suspendGuard = SuspendGuard.Start(log.Tell);
        var start = UserCommand.StartInfo(command);
        recorder.AddTo(start.Environment);
        using var process = UserCommand.Start(start);
        using var watchdog = Watchdog.Start(process.Id);
        var results = log.Complete(() => WaitForSuccess(process, cancellation), cancellation);
        var hasExited = process.WaitForExit(ExitTimeout);
        var recordings = recorder.Stop(blame.Own);
        return results with
        {
            CommandExitCode = hasExited ? process.ExitCode : null,
            Diagnosis = CommandAnalyzer.Analyze(recordings, recorder.HasMissedProcess, blame.Allowed),
        };
    }

    private static void WaitForSuccess(Process process, CancellationToken cancellation)
    {
        process.WaitForExitAsync(cancellation).GetAwaiter().GetResult();
        if (process.ExitCode != 0)
        {
            throw UserException.CouldNotMeasure($"The command exited with code {process.ExitCode}.");
        }
    }
}
