namespace AsyncBench.Tests.Support;

/// <summary>
/// What a test needs of the machine. Without it the test is skipped, or fails where ASYNCBENCH_NO_SKIPS is set, as in
/// CI.
/// </summary>
internal static class Needs
{
    public static void Linux() =>
        That(OperatingSystem.IsLinux(), "This test uses signals or /proc, so it needs Linux.");

    public static string Program(string name, params IEnumerable<string> moreFolders)
    {
        var path = Environment
            .GetEnvironmentVariable("PATH")
            .Split(Path.PathSeparator)
            .Concat(moreFolders)
            .Select(folder => Path.Combine(folder, OperatingSystem.IsWindows() ? $"{name}.exe" : name))
            .FirstOrDefault(File.Exists);
        That(path is not null, $"This test needs {name} on the PATH.");
        return path;
    }

    public static void That(bool isThere, string reason)
    {
        Assert.True(isThere || Environment.GetEnvironmentVariable("ASYNCBENCH_NO_SKIPS") is null, reason);
        Assert.SkipUnless(isThere, reason);
    }
}
