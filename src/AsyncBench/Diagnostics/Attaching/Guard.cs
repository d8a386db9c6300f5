using System.CommandLine;
using System.Diagnostics;
using AsyncBench.Common.Hosting;
using AsyncBench.Servers;

namespace AsyncBench.Diagnostics.Attaching;

/// <summary>
/// Ends a process that this one started, with its descendants, however this one ends. A killed process can do nothing,
/// so a second <c>asyncbench</c> stands by, and acts when its standard input closes.
/// </summary>
internal sealed class Guard(int id) : IDisposable
{
    private const string CommandName = "guard";

    private readonly Process? _ward = Processes.Find(id);
    private readonly Process _standby = Process.Start(OwnProgram.StartInfo("asyncbench", [CommandName, $"{id}"]))!;

    public static Command Command()
    {
        var id = new Argument<int>("PID");
        var command = new Command(CommandName) { id };
        command.Hidden = true;
        command.SetAction(parsed =>
        {
            // Only a pipe tells that the parent has gone. Typed at a terminal, this command does nothing.
            using var stop = new StopSignal(supervised: true);
            using var ward = Console.IsInputRedirected ? Processes.Find(parsed.GetValue(id)) : null;
            if (ward is not null)
            {
                WaitHandle.WaitAny([stop.Token.WaitHandle, ((IAsyncResult)ward.WaitForExitAsync()).AsyncWaitHandle]);
                End(ward);
            }
        });
        return command;
    }

    public void Dispose()
    {
        Array.ForEach([_ward, _standby], End);
        _ward?.Dispose();
        _standby.Dispose();
    }

    private static void End(Process? process) =>
        Processes.Try(() =>
        {
            process?.Kill(entireProcessTree: true);
            return process?.WaitForExit(TimeSpan.FromSeconds(2));
        });
}
