using System.Collections.Concurrent;
using System.Globalization;
using AsyncBench.Common;
using AsyncBench.Common.Timing;
using AsyncBench.Diagnostics.Recordings;

namespace AsyncBench.Diagnostics.Sources.Live;

/// <summary>
/// Records the waits of every .NET process that a command starts, other than the SDK's own. Each waits in its
/// <see cref="StartupHook"/> for the attach. A suspended diagnostic port would do that too, but would hold for ever any
/// process that starts after the scan.
/// </summary>
public sealed class CommandRecorder : IDisposable
{
    private const string HooksVariable = "DOTNET_STARTUP_HOOKS";

    private static readonly TimeSpan TimeBetweenLooks = TimeSpan.FromMilliseconds(5);

    private readonly DirectoryInfo _folder = Directory.CreateTempSubdirectory("asyncbench");
    private readonly Dictionary<int, Task> _attaching = [];
    private readonly ConcurrentQueue<WaitRecorder> _recorders = new();
    private readonly TimeProvider _time;
    private Repeater? _looks;

    public CommandRecorder(TimeProvider time)
    {
        _time = time;
        _looks = new Repeater("New processes", TimeBetweenLooks, AttachToNew);
    }

    /// <summary>Whether a process could not be attached to, so that nothing is known of it.</summary>
    public bool HasMissedProcess { get; private set; }

    /// <summary>Adds what makes the command's processes wait.</summary>
    public void AddTo(IDictionary<string, string?> environment)
    {
        environment.TryGetValue(HooksVariable, out var otherHooks);
        var hooks = $"{otherHooks}{Path.PathSeparator}{typeof(StartupHook).Assembly.Location}";
        environment[HooksVariable] = hooks.TrimStart(Path.PathSeparator);
        environment[StartupHook.FolderVariable] = _folder.FullName;
    }

    /// <summary>Ends the tracing of any process that is left, and gives a recording of each.</summary>
    /// <param name="own">The patterns of <c>--own</c>.</param>
    public List<Recording> Stop(IReadOnlyList<string> own)
    {
        StopAttaching();
        return [.. _recorders.AsParallel().AsOrdered().Select(recorder => recorder.Stop(own))];
    }

    public void Dispose()
    {
        StopAttaching();
        foreach (var recorder in _recorders)
        {
            recorder.Dispose();
        }
    }

    private void StopAttaching()
    {
        if (_looks is not null)
        {
            _looks.Dispose();
            _looks = null;
            Task.WaitAll(_attaching.Values);
            Processes.IfAccessible(DeleteFolder);
        }
    }

    /// <summary>Renamed first, so that no process adds to it meanwhile.</summary>
    private bool DeleteFolder()
    {
        _folder.MoveTo($"{_folder.FullName}-ended");
        _folder.Delete(recursive: true);
        return true;
    }

    private void AttachToNew()
    {
        foreach (var request in Processes.IfAccessible(_folder.GetFiles) ?? [])
        {
            // The system may give an id out again.
            var isRequest = int.TryParse(request.Name, CultureInfo.InvariantCulture, out var id);
            if (isRequest
                && _attaching.GetValueOrDefault(id) is null or { IsCompleted: true }
                && File.Exists(request.FullName))
            {
                _attaching[id] = Task.Factory.StartNew(() => Attach(id, request), TaskCreationOptions.LongRunning);
            }
        }
    }

    private void Attach(int id, FileInfo request)
    {
        try
        {
            var process = Attachment.ToProcess(id, CancellationToken.None);
            if (!process.Info.IsSdk)
            {
                _recorders.Enqueue(WaitRecorder.Start(process, _time, CancellationToken.None));
            }
        }
        catch (UserException)
        {
            HasMissedProcess = true;
        }

        // On Windows the process may not have closed the file yet.
        Retry.Until(
            _ => Processes.IfAccessible(() => Delete(request)), EventPipe.Timeout, _time, CancellationToken.None);
    }

    private static FileInfo Delete(FileInfo file)
    {
        file.Delete();
        return file;
    }
}
