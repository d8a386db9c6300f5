using System.Buffers.Binary;
using System.IO.Pipes;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>
/// Learns of each .NET process that a command starts, within a millisecond of its runtime's start: the runtime
/// announces itself at any port in its environment. It is not asked to wait, so nothing can be left suspended.
/// </summary>
internal sealed class StartAnnouncements : IDisposable
{
    private const string Variable = "DOTNET_DiagnosticPorts";

    /// <summary>An announcement has eight bytes of magic, a GUID, the process id, and two spare bytes.</summary>
    private const int AnnouncementBytes = 34;
    private const int ProcessIdOffset = 24;

    private readonly CancellationTokenSource _stop = new();
    private readonly string _port;
    private readonly Action<int> _announce;

    /// <param name="announce">Gets each process's id, on a thread of its own.</param>
    public StartAnnouncements(Action<int> announce)
    {
        // A pipe is a socket file on Unix, as the runtime expects.
        var name = $"asyncbench-{Guid.NewGuid():N}"[..23];
        _port = OperatingSystem.IsWindows() ? name : Path.Combine(Path.GetTempPath(), name);
        _announce = announce;
        _ = ServeAsync(OpenPipe());
    }

    public void AddTo(IDictionary<string, string?> environment)
    {
        environment.TryGetValue(Variable, out var otherPorts);
        environment[Variable] = $"{otherPorts};{_port},nosuspend".TrimStart(';');
    }

    public void Dispose() => _stop.Cancel();

    private NamedPipeServerStream OpenPipe() =>
        new(
            _port,
            PipeDirection.InOut,
            NamedPipeServerStream.MaxAllowedServerInstances,
            PipeTransmissionMode.Byte,
            PipeOptions.Asynchronous | PipeOptions.CurrentUserOnly);

    private async Task ServeAsync(NamedPipeServerStream pipe)
    {
        using var closing = _stop.Token.Register(pipe.Dispose);
        await using (pipe)
        {
            try
            {
                await pipe.WaitForConnectionAsync(_stop.Token);
            }
            finally
            {
                if (!_stop.IsCancellationRequested)
                {
                    _ = ServeAsync(OpenPipe());
                }
            }

            var announcement = new byte[AnnouncementBytes];
            await pipe.ReadExactlyAsync(announcement, _stop.Token);
            var id = (int)BinaryPrimitives.ReadInt64LittleEndian(announcement.AsSpan(ProcessIdOffset));
            new Thread(() => _announce(id)) { Name = "Attach", IsBackground = true }.Start();

            // A runtime whose connection closes announces itself again.
            await pipe.CopyToAsync(Stream.Null, _stop.Token);
        }
    }
}
