using System.Diagnostics;

// The runtime looks for this type in no namespace.
#pragma warning disable CA1050

/// <summary>
/// Holds a process before its Main until <c>asyncbench scan</c> has attached. The process asks by creating a file that
/// is named by its id, and goes on once that is deleted. After the scan the folder is gone, and no process waits.
/// </summary>
public static class StartupHook
{
    public const string FolderVariable = "ASYNCBENCH_SCAN_FOLDER";

    /// <summary>For a scan that was killed, and has left its folder.</summary>
    private static readonly TimeSpan MaxWait = TimeSpan.FromSeconds(10);

    public static void Initialize()
    {
        var folder = Environment.GetEnvironmentVariable(FolderVariable);
        if (!Directory.Exists(folder))
        {
            return;
        }

        try
        {
            using var process = Process.GetCurrentProcess();
            var request = Path.Combine(folder, $"{process.Id}");
            File.Create(request).Dispose();
            var waited = Stopwatch.StartNew();
            while (File.Exists(request) && waited.Elapsed < MaxWait)
            {
                Thread.Sleep(1);
            }
        }
        catch (Exception fault) when (fault is IOException or UnauthorizedAccessException)
        {
            // The scan has just ended. An exception here would end the process.
        }
    }
}
