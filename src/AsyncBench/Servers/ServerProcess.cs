using System.Diagnostics;
using System.Text.Json.Nodes;
using System.Text.RegularExpressions;
using AsyncBench.Common;
using AsyncBench.Common.CommandLine;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Servers;

/// <summary>A child DbServer or WebServer. It stops when its input closes, however this process ends.</summary>
internal sealed partial class ServerProcess : IDisposable
{
    private static readonly TimeSpan StartTimeout = TimeSpan.FromSeconds(30);
    private static readonly TimeSpan StopTimeout = TimeSpan.FromSeconds(2);

    private readonly string _name;
    private readonly Process _process;
    private readonly string? _runtimeConfig;
    private readonly Task<string?> _firstLine;
    private readonly Task<string> _errors;

    private ServerProcess(string name, Process process, string? runtimeConfig)
    {
        _name = name;
        _process = process;
        _runtimeConfig = runtimeConfig;
        _firstLine = Task.Factory.StartNew(process.StandardOutput.ReadLine, TaskCreationOptions.LongRunning);
        _errors = Task.Factory.StartNew(process.StandardError.ReadToEnd, TaskCreationOptions.LongRunning);
    }

    /// <summary>What became of the server; null while it runs.</summary>
    public string? Fault =>
        _process.HasExited ? $"{_name} stopped with exit code {_process.ExitCode}. {FirstError}".TrimEnd() : null;

    /// <summary>For a server that has exited.</summary>
    private string FirstError => _errors.Result.Split('\n')[0].Trim().Replace("error: ", "", StringComparison.Ordinal);

    public static ServerProcess Start(
        string name,
        IEnumerable<string> arguments,
        ServerSettings? settings = null,
        RealDatabase? database = null)
    {
        var runtimeConfig = WriteRuntimeConfig(name, settings);
        var start = OwnProgram.StartInfo(name, ["--supervised", "--port", "0", .. arguments], runtimeConfig);

        // It goes in the environment, since every user of the machine can read a command line.
        start.Environment[ServerDefaults.PostgresVariable] = database?.Postgres;
        start.Environment[ServerDefaults.SqlServerVariable] = database?.SqlServer;
        if (database?.SqlServer is null)
        {
            // Only SqlClient needs cultures. Without them a server starts sooner, and on Linux without ICU too.
            start.Environment["DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"] = "1";
        }

        if (settings?.Cores is { } cores)
        {
            start.Environment["DOTNET_PROCESSOR_COUNT"] = $"{cores}";
        }

        return new ServerProcess(name, Process.Start(start)!, runtimeConfig);
    }

    /// <summary>The host and port from the line that the server prints once it listens.</summary>
    public string WaitForAddress(CancellationToken cancellation)
    {
        if (!_firstLine.Wait(StartTimeout, cancellation))
        {
            throw UserException.CouldNotMeasure(
                $"{_name} did not start within {Duration.Format(StartTimeout)}. Is the machine overloaded?");
        }

        DeleteRuntimeConfig();
        var address = Address().Match(_firstLine.Result ?? "");
        if (address.Success)
        {
            return address.Value;
        }

        if (_process.WaitForExit(StopTimeout) && _process.ExitCode == (int)ExitCode.BadInput)
        {
            throw UserException.BadInput(FirstError);
        }

        throw UserException.CouldNotMeasure(Fault ?? $"{_name} did not say where it listens.");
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

    /// <summary>A temporary copy of runtimeconfig.json with the scenario's options; null if it has none.</summary>
    private static string? WriteRuntimeConfig(string server, ServerSettings? settings)
    {
        if (settings?.RuntimeOptions is not { Count: > 0 } options)
        {
            return null;
        }

        if (OwnProgram.IsSelfContained)
        {
            throw UserException.BadInput(
                "A self-contained build cannot apply runtimeOptions. Run this scenario with the .NET tool.");
        }

        var file = $"{server}.runtimeconfig.json";
        var config = JsonNode.Parse(File.ReadAllText(OwnProgram.PathOf(file)))!;
        var properties = config["runtimeOptions"]!["configProperties"]!;
        foreach (var (name, value) in options)
        {
            // The runtime's names are case-sensitive, and those of a scenario file are not.
            properties[RuntimeOptions.Find(name)!.Name] = JsonValue.Create(value);
        }

        var path = Path.Combine(Directory.CreateTempSubdirectory("asyncbench-").FullName, file);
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
