using System.Diagnostics;
using System.Globalization;
using AsyncBench.Common.Probing;
using AsyncBench.Diagnostics.Recordings;
using ThreadState = System.Diagnostics.ThreadState;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>Asks the operating system about a process's threads. Only Linux and Windows tell.</summary>
internal static class ThreadStates
{
    /// <summary>The facts by thread id; none for a process in another container.</summary>
    /// <param name="only">The threads that are wanted, where asking for fewer saves time; null for all.</param>
    public static Dictionary<int, ThreadFacts> Read(int? processId, IEnumerable<int>? only = null)
    {
        if (processId is not { } id || !(OperatingSystem.IsLinux() || OperatingSystem.IsWindows()))
        {
            return [];
        }

        return Processes.IfAccessible(() => OperatingSystem.IsLinux() ? ReadLinux(id, only) : ReadWindows(id)) ?? [];
    }

    /// <summary>A thread was asleep during a snapshot only if it was so both before and after.</summary>
    public static ThreadFacts During(ThreadFacts before, ThreadFacts after)
    {
        var isKnown = before.IsAsleep is not null || after.IsAsleep is not null;
        var isAsleep = before.IsAsleep == true && after.IsAsleep == true;
        return new ThreadFacts(isKnown ? isAsleep : null, after.HasPoolName ?? before.HasPoolName, after.Sleeps);
    }

    private static Dictionary<int, ThreadFacts> ReadLinux(int id, IEnumerable<int>? only)
    {
        Dictionary<int, ThreadFacts> threads = [];
        var threadIds = only ?? Directory.EnumerateDirectories($"/proc/{id}/task")
            .Select(folder => int.Parse(Path.GetFileName(folder), CultureInfo.InvariantCulture));
        foreach (var threadId in threadIds)
        {
            // A thread that has ended has no status.
            var status = KernelFile.Lines($"/proc/{id}/task/{threadId}/status");
            if (Field(status, "State:") is [var state, ..])
            {
                threads[threadId] = new ThreadFacts(
                    IsAsleep: state is 'S' or 'D',
                    HasPoolName: Field(status, "Name:") == ".NET TP Worker",
                    Sleeps: long.TryParse(Field(status, "voluntary_ctxt_switches:"), out var count) ? count : null);
            }
        }

        return threads;
    }

    private static string? Field(string[] lines, string name) =>
        Array.Find(lines, line => line.StartsWith(name, StringComparison.Ordinal))?[name.Length..].Trim();

    private static Dictionary<int, ThreadFacts> ReadWindows(int id)
    {
        using var process = Process.GetProcessById(id);
        return process.Threads
            .Cast<ProcessThread>()
            .ToDictionary(
                thread => thread.Id,
                thread => new ThreadFacts(thread.ThreadState == ThreadState.Wait, HasPoolName: null));
    }
}
