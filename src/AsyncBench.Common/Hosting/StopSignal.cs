using System.Runtime.InteropServices;
using AsyncBench.Common.Timing;

namespace AsyncBench.Common.Hosting;

/// <summary>
/// Turns Ctrl+C and SIGTERM into a token. The runtime delivers both on a new thread, so a starved pool delays neither.
/// </summary>
public sealed class StopSignal : IDisposable
{
    // A signal often arrives twice in a row: once from the terminal, and once passed on by `dotnet run` or `timeout`.
    private static readonly TimeSpan Echo = TimeSpan.FromSeconds(1);

    private readonly CancellationTokenSource _source = new();
    private readonly PosixSignalRegistration[] _registrations;
    private TimeSpan? _firstSignal;

    /// <param name="supervised">
    /// Whether a parent process decides when to stop, by closing standard input. The system closes it too when the
    /// parent is killed, so no child outlives it. Ctrl+C, which the terminal sends to both, is then left to the parent.
    /// </param>
    public StopSignal(bool supervised = false)
    {
        // On Windows, SIGQUIT is Ctrl+Break.
        Action<PosixSignalContext> fromKeyboard = supervised ? signal => signal.Cancel = true : Stop;
        _registrations =
        [
            PosixSignalRegistration.Create(PosixSignal.SIGINT, fromKeyboard),
            PosixSignalRegistration.Create(PosixSignal.SIGQUIT, fromKeyboard),
            PosixSignalRegistration.Create(PosixSignal.SIGTERM, Stop),
        ];
        if (supervised)
        {
            new Thread(WatchInput) { Name = "Parent watch", IsBackground = true }.Start();
        }
    }

    public CancellationToken Token => _source.Token;

    public void Wait() => Token.WaitHandle.WaitOne();

    public void Dispose() => Array.ForEach(_registrations, registration => registration.Dispose());

    private void Stop(PosixSignalContext signal)
    {
        // A later signal ends the process the usual way, in case the orderly stop is stuck.
        _firstSignal ??= Clock.Now;
        signal.Cancel = Clock.Now - _firstSignal < Echo;
        _source.Cancel();
    }

    private void WatchInput()
    {
        Console.OpenStandardInput().CopyTo(Stream.Null);
        _source.Cancel();
    }
}
