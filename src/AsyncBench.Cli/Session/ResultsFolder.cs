using System.Globalization;
using AsyncBench.Common;
using AsyncBench.Core.Results;

namespace AsyncBench.Cli.Session;

/// <summary>The folder that a run is saved to. Each file in it is written atomically.</summary>
public sealed class ResultsFolder
{
    private const string DefaultParent = "asyncbench-results";

    /// <summary>A run that never reached its server saves far less, so a larger file need not be read.</summary>
    private const long MaxUnreachedBytes = 4 * 1024 * 1024;

    private ResultsFolder(string fullPath) => FullPath = fullPath;

    public string FullPath { get; }

    public string ResultsPath => PathOf(ResultsFile.Name);

    /// <summary>Reserves a folder for a new run. Throws if it cannot be written, or holds results.</summary>
    /// <param name="path">Null for a new folder that is named by the time.</param>
    /// <param name="otherFiles">The files that the run will write besides results.json.</param>
    public static ResultsFolder Claim(string? path, RunResults start, IReadOnlyList<string> otherFiles)
    {
        if (path is null)
        {
            return ClaimNew(start, otherFiles);
        }

        var folder = Open(path);
        var isRetry = folder.HoldsRunThatReachedNothing();
        var mustBeAbsent = isRetry ? [] : otherFiles;
        if (!folder.TryClaim(start, mustBeAbsent, overwrite: isRetry))
        {
            throw UserException.BadInput(
                $"{path} already holds results or a file that they would replace. Choose another folder with --out.");
        }

        return folder;
    }

    /// <summary>Creates the folder if need be, and claims nothing in it.</summary>
    public static ResultsFolder Open(string path)
    {
        try
        {
            return new ResultsFolder(Path.TrimEndingDirectorySeparator(Directory.CreateDirectory(path).FullName));
        }
        catch (Exception fault) when (FileErrors.Matches(fault))
        {
            throw UserException.BadInput(CannotWrite(path, fault));
        }
    }

    public string PathOf(string name) => Path.Combine(FullPath, name);

    /// <summary>Undoes a claim on which nothing ran, so that the corrected command can use the folder.</summary>
    /// <param name="otherFiles">As for the claim. Any that are there are left from a run that reached nothing.</param>
    public void Release(IReadOnlyList<string> otherFiles)
    {
        foreach (var name in otherFiles.Append(ResultsFile.Name))
        {
            File.Delete(PathOf(name));
        }
    }

    public void Save(RunResults results) => Write(ResultsFile.Name, file => ResultsFile.Write(file, results));

    public void Write(string name, Action<Stream> content)
    {
        try
        {
            WriteAtomically(name, content, overwrite: true);
        }
        catch (Exception fault) when (FileErrors.Matches(fault))
        {
            throw UserException.CouldNotMeasure(CannotWrite(FullPath, fault));
        }
    }

    private static ResultsFolder ClaimNew(RunResults start, IReadOnlyList<string> otherFiles)
    {
        var time = start.StartedAt.ToString("yyyy-MM-dd_HH-mm-ss", CultureInfo.InvariantCulture);
        for (var number = 1; ; number++)
        {
            var name = number == 1 ? time : $"{time}_{number}";
            var folder = Open(Path.Combine(DefaultParent, name));
            if (folder.TryClaim(start, otherFiles, overwrite: false))
            {
                return folder;
            }
        }
    }

    private static string CannotWrite(string path, Exception fault) =>
        $"Cannot write to {path}: {fault.Message.TrimEnd('.')}. Choose another folder with --out.";

    /// <summary>Creating results.json is the claim, so only one of two simultaneous runs gets the folder.</summary>
    private bool TryClaim(RunResults start, IReadOnlyList<string> mustBeAbsent, bool overwrite)
    {
        if (mustBeAbsent.Select(PathOf).Any(File.Exists))
        {
            return false;
        }

        try
        {
            WriteAtomically(ResultsFile.Name, file => ResultsFile.Write(file, start), overwrite);
            return true;
        }
        catch (IOException) when (!overwrite && File.Exists(ResultsPath))
        {
            return false;
        }
        catch (Exception fault) when (FileErrors.Matches(fault))
        {
            throw UserException.BadInput(CannotWrite(FullPath, fault));
        }
    }

    /// <summary>Whether the folder's run ended without any measurement, so that replacing it loses nothing.</summary>
    private bool HoldsRunThatReachedNothing()
    {
        var file = new FileInfo(ResultsPath);
        if (!file.Exists || file.Length >= MaxUnreachedBytes)
        {
            return false;
        }

        try
        {
            var earlier = ResultsFile.Read(ResultsPath);
            var hasEnded = earlier.Complete || earlier.Interrupted || earlier.Fault is not null;
            var hasReplies = earlier.Phases.Any(phase => phase.Completed > 0);
            var hasTimeouts = earlier.Phases.Any(phase => phase.Sent > 0 && phase.OutOfTime > 0);
            var hasStacks = earlier.Diagnosis is { Snapshots: not 0 } or { Verdict: not Verdict.Unknown };
            return hasEnded && !hasReplies && !hasTimeouts && !hasStacks && earlier.Sizing is null;
        }
        catch (UserException)
        {
            // It is not a file of ours.
            return false;
        }
    }

    private void WriteAtomically(string name, Action<Stream> content, bool overwrite)
    {
        var tempFile = PathOf($".{name}.{Environment.ProcessId}.tmp");
        try
        {
            using (var file = File.Create(tempFile))
            {
                content(file);
                file.Flush(flushToDisk: true);
            }

            File.Move(tempFile, PathOf(name), overwrite);
        }
        finally
        {
            File.Delete(tempFile);
        }
    }
}
