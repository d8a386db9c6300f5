using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Tracing;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>What a process says of itself at the end of every trace.</summary>
/// <param name="CommandLine">It may hold secrets, so it is never printed or saved.</param>
internal sealed record ProcessInfo(int Id, string CommandLine)
{
    public static ProcessInfo Read(DiagnosticsClient client, CancellationToken cancellation)
    {
        ProcessInfo? info = null;
        EventPipe.ReadEnd(client, rundown: false, Listen, cancellation);
        return info ?? throw new EventPipeException(isTimeout: false);

        void Listen(TraceEventSource events) =>
            events.Dynamic.AddCallbackForProviderEvent(
                "Microsoft-DotNETCore-EventPipe",
                "ProcessInfo",
                data => info = new ProcessInfo(data.ProcessID, CommandLine: $"{data.PayloadValue(0)}"));
    }
}
