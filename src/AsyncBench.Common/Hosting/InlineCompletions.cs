using System.Net.Sockets;

namespace AsyncBench.Common.Hosting;

/// <summary>
/// On Unix, runs the code after a socket's <c>await</c> on the thread that polls the sockets, which saves a hand-over
/// to the thread pool and about a third of the CPU. It is for the client and the mock database, never for the server
/// under test.
/// </summary>
public static class InlineCompletions
{
    /// <summary>
    /// Call before the first socket is made. From then on, no code that follows a socket's <c>await</c> may block.
    /// </summary>
    public static void Enable()
    {
        // Few polling threads find many sockets ready at each wake-up, and leave the other cores to the server.
        var threads = Math.Max(1, Environment.ProcessorCount / 2);
        (string Name, string Value)[] wanted =
        [
            ("DOTNET_SYSTEM_NET_SOCKETS_INLINE_COMPLETIONS", "1"),
            ("DOTNET_SYSTEM_NET_SOCKETS_THREAD_COUNT", $"{threads}"),
        ];
        var unset = Array.FindAll(wanted, setting => Environment.GetEnvironmentVariable(setting.Name) is null);

        // The runtime reads the variables when the first socket is made. They then go, or child processes would inherit
        // them.
        Array.ForEach(unset, setting => Environment.SetEnvironmentVariable(setting.Name, setting.Value));
        new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp).Dispose();
        Array.ForEach(unset, setting => Environment.SetEnvironmentVariable(setting.Name, null));
    }
}
