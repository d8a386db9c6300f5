using System.Diagnostics;
using System.Globalization;
using AsyncBench.Diagnostics.Attaching;

namespace AsyncBench.Diagnostics.Tracing;

/// <summary>
/// What the operating system knows of a thread and a stack does not show. Null where it cannot be read.
/// </summary>
/// <param name="IsAsleep">
/// Whether the thread was off the CPU and not waiting for it, both before and after a burst.
/// </param>
/// <param name="HasPoolName">Whether it has the name that the runtime gives to pool threads.</param>
internal readonly record struct ThreadFacts(bool? IsAsleep, bool? HasPoolName)
{
    public static Dictionary<int, ThreadFacts> Read(int? processId) =>
        (
            processId is not { } id ? null
            : OperatingSystem.IsLinux() ? Processes.Try(() => ReadLinux(id))
            : OperatingSystem.IsWindows() ? Processes.Try(() => ReadWindows(id))
            : null
        ) ?? [];

    public ThreadFacts And(ThreadFacts later) =>
        new(
            IsAsleep is null && later.IsAsleep is null ? null : IsAsleep == true && later.IsAsleep == true,
            later.HasPoolName ?? HasPoolName
        );

    private static Dictionary<int, ThreadFacts> ReadLinux(int id)
    {
        var threads = new Dictionary<int, ThreadFacts>();
        foreach (var folder in Directory.EnumerateDirectories($"/proc/{id}/task"))
        {
            // ID (NAME) STATE ..., where R is running or ready to. The name is cut to 15 bytes.
            if (
                Processes.Try(() => File.ReadAllText($"{folder}/stat")) is { } stat
                && stat.LastIndexOf(')') is > 0 and var end
            )
            {
                threads[int.Parse(Path.GetFileName(folder), CultureInfo.InvariantCulture)] = new ThreadFacts(
                    stat[end + 2] is 'S' or 'D',
                    stat.AsSpan(0, end).EndsWith("(.NET TP Worker")
                );
            }
        }

        return threads;
    }

    private static Dictionary<int, ThreadFacts>? ReadWindows(int id)
    {
        using var process = Processes.Find(id);
        return process
            ?.Threads.Cast<ProcessThread>()
            .ToDictionary(
                thread => thread.Id,
                thread => new ThreadFacts(thread.ThreadState == System.Diagnostics.ThreadState.Wait, HasPoolName: null)
            );
    }
}
