using System.Text.Json;
using AsyncBench.Common.Hosting;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Core.Results;

/// <summary>results.json, which every later release must be able to open.</summary>
public static class ResultsFile
{
    public const string Name = "results.json";

    private const long MaxBytes = 1024 * 1024 * 1024;

    public static void Write(Stream file, RunResults results) =>
        JsonSerializer.Serialize(file, results, JsonFormat.Results);

    /// <param name="path">The file, or the folder that holds it.</param>
    public static RunResults Read(string path)
    {
        path = Locate(path);
        try
        {
            if (new FileInfo(path).Length is 0 or > MaxBytes)
            {
                throw UserException.BadInput(
                    $"{path} is empty or over 1 GiB, so it is not a results file that can be opened."
                );
            }

            var json = File.ReadAllText(path);
            var version = JsonSerializer.Deserialize<Header>(json, JsonFormat.Results)?.FormatVersion;
            if (version is not RunResults.CurrentFormat)
            {
                throw UserException.BadInput(
                    version > RunResults.CurrentFormat
                        ? $"{path} has format version {version}, and this release reads up to "
                            + $"{RunResults.CurrentFormat}. Update asyncbench."
                        : $"{path} is not a results file: it has no valid formatVersion."
                );
            }

            var results = JsonSerializer.Deserialize<RunResults>(json, JsonFormat.Results)!;
            return IsWhole(results)
                ? results
                : throw UserException.BadInput(
                    $"{path} is damaged: its phases, samples or histograms do not fit together."
                );
        }
        catch (JsonException fault)
        {
            throw UserException.BadInput(
                $"{path} is damaged, or is not a results file: line {fault.LineNumber + 1}, at {fault.Path}."
            );
        }
        catch (Exception fault) when (fault is IOException or UnauthorizedAccessException or ArgumentException)
        {
            throw UserException.BadInput($"Cannot read {path}: {fault.Message}");
        }
    }

    public static string Locate(string path) => Directory.Exists(path) ? Path.Combine(path, Name) : path;

    // The serializer refuses a null property, but not a null in a list.
    private static bool IsWhole(RunResults results) =>
        !results.Scenario.Phases.Contains(null)
        && !results.Gates.Contains(null)
        && results.Phases.All(phase =>
            phase is not null
            && !phase.Samples.Contains(null)
            && !phase.PauseSamples.Contains(null)
            && !phase.Doubts.Contains(null)
            && phase.Histogram.Ms.Count == phase.Histogram.Counts.Count
            && results.Scenario.Phases.Any(planned => planned.Name == phase.Name)
        );

    private sealed record Header(int? FormatVersion = null);
}
