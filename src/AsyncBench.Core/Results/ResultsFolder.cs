using System.Globalization;
using AsyncBench.Common.Hosting;

namespace AsyncBench.Core.Results;

/// <summary>The folder that a run is saved to. Each file in it is written whole or not at all.</summary>
public sealed class ResultsFolder
{
    private const string DefaultParent = "asyncbench-results";

    private ResultsFolder(string path) => Path = System.IO.Path.GetFullPath(path);

    public string Path { get; }

    /// <summary>
    /// Takes a folder for a new run, before any load: one that cannot be written, or that holds results, is refused.
    /// </summary>
    /// <param name="path">Null for a new folder named by the time.</param>
    /// <param name="otherFiles">The files that the run will write besides results.json.</param>
    public static ResultsFolder Claim(string? path, RunResults start, IReadOnlyList<string> otherFiles)
    {
        if (path is not null)
        {
            return TryClaim(path, start, otherFiles)
                ?? throw UserException.BadInput(
                    $"{path} already holds results or a file that they would replace. Choose another folder with --out."
                );
        }

        var stem = System.IO.Path.Combine(
            DefaultParent,
            start.StartedAt.ToString("yyyy-MM-dd_HH-mm-ss", CultureInfo.InvariantCulture)
        );
        return Enumerable
            .Range(1, int.MaxValue)
            .Select(n => TryClaim(n == 1 ? stem : $"{stem}_{n}", start, otherFiles))
            .First(folder => folder is not null)!;
    }

    /// <summary>A folder whose reports may be replaced.</summary>
    public static ResultsFolder Reopen(string path) =>
        Guard(path, ExitCode.BadInput, () => new ResultsFolder(Directory.CreateDirectory(path).FullName));

    /// <summary>
    /// Gives back a claim on which nothing was measured, so that the corrected command can use the same folder.
    /// </summary>
    public void Release() => File.Delete(System.IO.Path.Combine(Path, ResultsFile.Name));

    public void Save(RunResults results) => Write(ResultsFile.Name, file => ResultsFile.Write(file, results));

    public void Write(string name, Action<Stream> content) =>
        Guard(Path, ExitCode.CouldNotMeasure, () => Write(name, content, overwrite: true));

    private static ResultsFolder? TryClaim(string path, RunResults start, IReadOnlyList<string> otherFiles) =>
        Guard(path, ExitCode.BadInput, () =>
        {
            var folder = Reopen(path);
            var isTaken = otherFiles.Any(name => File.Exists(System.IO.Path.Combine(folder.Path, name)));
            return !isTaken && folder.Write(ResultsFile.Name, file => ResultsFile.Write(file, start), overwrite: false)
                ? folder
                : null;
        });

    private static T Guard<T>(string path, ExitCode exitCode, Func<T> action)
    {
        try
        {
            return action();
        }
        catch (Exception fault) when (fault is IOException or UnauthorizedAccessException or ArgumentException)
        {
            throw new UserException(
                exitCode,
                $"Cannot write to {path}: {fault.Message.TrimEnd('.')}. Choose another folder with --out."
            );
        }
    }

    /// <returns>False if the file is there and may not be replaced.</returns>
    private bool Write(string name, Action<Stream> content, bool overwrite)
    {
        var target = System.IO.Path.Combine(Path, name);
        var draft = System.IO.Path.Combine(Path, $".{name}.{Environment.ProcessId}.tmp");
        try
        {
            using (var file = File.Create(draft))
            {
                content(file);
                file.Flush(flushToDisk: true);
            }

            File.Move(draft, target, overwrite);
            return true;
        }
        catch (IOException) when (!overwrite && File.Exists(target))
        {
            return false;
        }
        finally
        {
            File.Delete(draft);
        }
    }
}
