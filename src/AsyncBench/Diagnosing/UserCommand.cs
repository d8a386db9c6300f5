using System.ComponentModel;
using System.Diagnostics;
using AsyncBench.Common;

namespace AsyncBench.Diagnosing;

/// <summary>The command after <c>--</c>.</summary>
internal static class UserCommand
{
    public static ProcessStartInfo StartInfo(ProcessSelector.Start selector)
    {
        var start = new ProcessStartInfo(selector.Command[0], selector.Command.Skip(1));
        if (selector.Cores is { } cores)
        {
            start.Environment["DOTNET_PROCESSOR_COUNT"] = $"{cores}";
        }

        if (selector.MinThreads is { } minThreads)
        {
            start.Environment["DOTNET_ThreadPool_ForceMinWorkerThreads"] = $"{minThreads:X}";
        }

        return start;
    }

    public static Process Start(ProcessStartInfo start)
    {
        try
        {
            return Process.Start(start)!;
        }
        catch (Win32Exception fault)
        {
            // The exception's own message also names the working directory, at length.
            var reason = new Win32Exception(fault.NativeErrorCode).Message;
            throw UserException.BadInput($"Cannot start '{start.FileName}': {reason}.");
        }
        catch (InvalidOperationException fault)
        {
            throw UserException.BadInput($"Cannot start '{start.FileName}': {fault.Message}");
        }
    }
}
