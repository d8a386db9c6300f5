#nullable enable

using System.Diagnostics;
using System.Globalization;
using System.Text;
using System.Text.RegularExpressions;
using AsyncBench.Common;
using AsyncBench.Common.Probing;
using AsyncBench.Servers;

namespace AsyncBench.Tests.Support;

/// <summary>A process that a test or a benchmark started, with its output. Disposing it ends it.</summary>
internal sealed class Child : IDisposable
{
    private static readonly TimeSpan Deadline = TimeSpan.FromMinutes(1);

    private readonly Process _process;
    private readonly StringBuilder _output = new();
    private readonly StringBuilder _errors = new();

    public Child(IEnumerable<string> command, IDictionary<string, string>? environment = null, string? folder = null)
    {
        var start = new ProcessStartInfo(command.First(), command.Skip(1))
        {
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
            WorkingDirectory = folder,
        };
        start.Environment.Remove(ServerDefaults.PostgresVariable);
        start.Environment.Remove(ServerDefaults.SqlServerVariable);
        foreach (var (name, value) in environment ?? new Dictionary<string, string>())
        {
            start.Environment[name] = value;
        }

        _process = Process.Start(start)!;
        _process.OutputDataReceived += (_, line) => Append(_output, line.Data);
        _process.ErrorDataReceived += (_, line) => Append(_errors, line.Data);
        _process.BeginOutputReadLine();
        _process.BeginErrorReadLine();
    }

    public int Id => _process.Id;

    public bool HasExited => _process.HasExited;

    public string Output => Read(_output);

    public string Errors => Read(_errors);

    /// <summary>The output on one line, so that a sentence can be found wherever it was wrapped.</summary>
    public string Prose => Regex.Replace(Output, @"\s+", " ");

    public int ExitCode => Wait()._process.ExitCode;

    /// <summary>The port of a server, once it has said that it listens.</summary>
    public int Port => int.Parse(WaitFor(@"listening on \S*:(\d+)").Groups[1].Value, CultureInfo.InvariantCulture);

    public string Url => $"http://127.0.0.1:{Port}";

    /// <summary>The command that starts one of the solution's programs.</summary>
    public static string[] Command(string program, params IEnumerable<string> arguments)
    {
        var start = OwnProgram.StartInfo(program, arguments);
        return [start.FileName, .. start.ArgumentList];
    }

    public static Child Start(string program, params IEnumerable<string> arguments) => new(Command(program, arguments));

    public static void Until(Func<bool> condition, Func<string> describe)
    {
        var waited = Stopwatch.StartNew();
        while (!condition())
        {
            if (waited.Elapsed > Deadline)
            {
                throw new TimeoutException(describe());
            }

            Thread.Sleep(20);
        }
    }

    public Match WaitFor(string pattern)
    {
        Until(() => Regex.IsMatch(Output + Errors, pattern) || HasExited, ToString);
        if (HasExited)
        {
            // The last of the output can arrive after the exit.
            Wait();
        }

        var match = Regex.Match(Output + Errors, pattern);
        if (!match.Success)
        {
            throw new InvalidOperationException($"Exited without printing /{pattern}/: {this}");
        }

        return match;
    }

    public Child Wait(TimeSpan? deadline = null)
    {
        if (!_process.WaitForExit(deadline ?? Deadline))
        {
            throw new TimeoutException($"Still running: {this}");
        }

        _process.WaitForExit();
        return this;
    }

    public void Signal(string name) => Signal(Id, name);

    public static void Signal(int processId, string name)
    {
        using var kill = Process.Start("sh", ["-c", $"kill -s {name} {processId}"]);
        kill.WaitForExit();
    }

    /// <summary>The processes that this one has started, on Linux.</summary>
    public List<int> Children() =>
        [
            .. Directory
                .GetDirectories($"/proc/{Id}/task")
                .SelectMany(task => KernelFile.Lines($"{task}/children"))
                .SelectMany(line => line.Split(' ', StringSplitOptions.RemoveEmptyEntries))
                .Select(id => int.Parse(id, CultureInfo.InvariantCulture)),
        ];

    public static string CommandLineOf(int processId) =>
        string.Concat(KernelFile.Lines($"/proc/{processId}/cmdline"));

    /// <summary>Kills this process alone, and not its children.</summary>
    public void Kill()
    {
        _process.Kill();
        _process.WaitForExit(Deadline);
    }

    public void Dispose()
    {
        _process.Kill(entireProcessTree: true);
        _process.WaitForExit(Deadline);
        _process.Dispose();
    }

    public override string ToString() => $"{string.Join(' ', _process.StartInfo.ArgumentList)}\n{Output}\n{Errors}";

    private static void Append(StringBuilder text, string? line)
    {
        lock (text)
        {
            text.Append(line is null ? "" : line + "\n");
        }
    }

    private static string Read(StringBuilder text)
    {
        lock (text)
        {
            return text.ToString();
        }
    }
}
