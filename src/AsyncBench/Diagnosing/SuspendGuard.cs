using System.Runtime.InteropServices;

namespace AsyncBench.Diagnosing;

/// <summary>
/// Refuses Ctrl+Z. A process whose trace is not read buffers its events, goes on sampling, and cannot shut down.
/// </summary>
internal static class SuspendGuard
{
    private const int OwnProcessGroup = 0;

    private static int ContinueSignal => OperatingSystem.IsLinux() ? 18 : 19;

    /// <summary>Null on Windows, which has no such key.</summary>
    public static IDisposable? Start(Action<string> tell)
    {
        if (OperatingSystem.IsWindows())
        {
            return null;
        }

        return PosixSignalRegistration.Create(PosixSignal.SIGTSTP, signal =>
        {
            signal.Cancel = true;

            // The terminal has also suspended any command that this process started.
            _ = kill(OwnProcessGroup, ContinueSignal);
            tell("Not suspended, since that would hold up the service. Ctrl+C stops.");
        });
    }

    [DllImport("libc")]
    private static extern int kill(int process, int signal);
}
