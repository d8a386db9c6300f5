using System.Diagnostics;
using System.Text.Json.Nodes;
using System.Text.RegularExpressions;
using AsyncBench.Common.Hosting;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Servers;

/// <summary>
/// A DbServer or WebServer that this process started. It stops when its standard input closes, however this process
/// ends.
/// </summary>
internal sealed partial class ServerProcess : IDisposable
{
    private static readonly TimeSpan StartTimeout = TimeSpan.FromSeconds(30);
    private static readonly TimeSpan StopTimeout = TimeSpan.FromSeconds(2);

    private readonly string _name;
    private readonly string? _runtimeConfig;
    private readonly Process _process;
    private readonly Task<string?> _firstLine;
    private readonly Task<string> _errors;

    public ServerProcess(
        string name,
        IEnumerable<string> arguments,
        ServerSettings? settings = null,
        string? postgres = null
    )
    {
        _name = name;
        _runtimeConfig = WriteRuntimeConfig(settings);
        var start = OwnProgram.StartInfo(name, ["--supervised", "--port", "0", .. arguments], _runtimeConfig);

        // In the environment, since every user of the machine can read a command line.
        start.Environment[OwnServers.PostgresVariable] = postgres;
        if (settings?.Cores is { } cores)
        {
            start.Environment["DOTNET_PROCESSOR_COUNT"] = $"{cores}";
        }

        _process = Process.Start(start)!;
        _firstLine = Task.Factory.StartNew(_process.StandardOutput.ReadLine, TaskCreationOptions.LongRunning);
        _errors = Task.Factory.StartNew(_process.StandardError.ReadToEnd, TaskCreationOptions.LongRunning);
    }

    /// <summary>What became of the server; null while it runs.</summary>
    public string? Fault =>
        _process.HasExited ? $"{_name} stopped with exit code {_process.ExitCode}. {Complaint}".TrimEnd() : null;

    private string Complaint => _errors.Result.Split('\n')[0].Trim().Replace("error: ", "", StringComparison.Ordinal);

    /// <summary>The host and port from the line that the server prints once it listens.</summary>
    public string WaitForAddress(CancellationToken cancellation)
    {
        if (!_firstLine.Wait(StartTimeout, cancellation))
        {
            throw UserException.CouldNotMeasure(
                $"{_name} did not start within {StartTimeout.TotalSeconds} s. Is the machine overloaded?"
            );
        }

        DeleteRuntimeConfig();
        if (Address().Match(_firstLine.Result ?? "") is { Success: true } address)
        {
            return address.Value;
        }

        _process.WaitForExit(StopTimeout);
        throw _process is { HasExited: true, ExitCode: (int)ExitCode.BadInput }
            ? UserException.BadInput(Complaint)
            : UserException.CouldNotMeasure(Fault ?? $"{_name} did not say where it listens.");
    }

    public void Dispose()
    {
        _process.StandardInput.Close();
        if (!_process.WaitForExit(StopTimeout))
        {
            _process.Kill();
            _process.WaitForExit();
        }

        _process.Dispose();
        DeleteRuntimeConfig();
    }

    private string? WriteRuntimeConfig(ServerSettings? settings)
    {
        if (settings?.RuntimeOptions is not { Count: > 0 } options)
        {
            return null;
        }

        var config = JsonNode.Parse(File.ReadAllText(OwnProgram.PathOf($"{_name}.runtimeconfig.json")))!;
        foreach (var (name, value) in options)
        {
            config["runtimeOptions"]!["configProperties"]![RuntimeOptions.Find(name)!.Name] = JsonValue.Create(value);
        }

        var path = Path.Combine(
            Directory.CreateTempSubdirectory("asyncbench-").FullName,
            $"{_name}.runtimeconfig.json"
        );
        File.WriteAllText(path, config.ToJsonString());
        return path;
    }

    private void DeleteRuntimeConfig()
    {
        if (File.Exists(_runtimeConfig))
        {
            Directory.Delete(Path.GetDirectoryName(_runtimeConfig)!, recursive: true);
        }
    }

    [GeneratedRegex(@"127\.0\.0\.1:\d+")]
    private static partial Regex Address();
}
