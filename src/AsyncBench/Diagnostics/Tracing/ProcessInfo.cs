using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Tracing;

namespace AsyncBench.Diagnostics.Tracing;

/// <summary>What a process says of itself at the end of every trace.</summary>
/// <param name="CommandLine">It may hold secrets, so it is never printed or saved.</param>
internal sealed record ProcessInfo(int Id, string CommandLine)
{
    public static ProcessInfo Read(DiagnosticsClient client, CancellationToken cancellation)
    {
        ProcessInfo? info = null;
        Pipe.Trace(
            client,
            Pipe.Nothing,
            TimeSpan.Zero,
            trace =>
            {
                using var events = new EventPipeEventSource(trace.EventStream);
                events.Dynamic.AddCallbackForProviderEvent("Microsoft-DotNETCore-EventPipe", "ProcessInfo", data =>
                    info = new ProcessInfo(data.ProcessID, $"{data.PayloadValue(0)}")
                );
                events.Process();
            },
            cancellation
        );
        return info ?? throw new PipeException(isTimeout: false);
    }
}
