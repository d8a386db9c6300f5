using System.Globalization;
using System.Text.RegularExpressions;
using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Sources.Files;

/// <summary>
/// Reads the stacks that <c>dotnet-stack report</c> and SOS's <c>clrstack</c> print, among whatever else was saved or
/// pasted with them.
/// </summary>
internal sealed partial class StackText
{
    private const int MaxLineLength = 20_000;

    /// <summary>Each report's threads, by their ids.</summary>
    private readonly List<Dictionary<int, List<WrittenFrame>>> _reports = [[]];

    /// <summary>Thousands of threads have the same few lines.</summary>
    private readonly Dictionary<string, WrittenFrame?> _frames = [];
    private List<WrittenFrame>? _thread;
    private bool _isSos;
    private bool _endsInMidLine;

    /// <summary>Null if the text has no stack.</summary>
    /// <param name="own">The patterns of <c>--own</c>.</param>
    public static Recording? Read(TextReader text, IReadOnlyList<string> own)
    {
        var stacks = new StackText();
        while (text.ReadLine() is { } line)
        {
            stacks.ReadLine(line.Length > MaxLineLength ? line[..MaxLineLength] : line);
        }

        return stacks.ToRecording(own);
    }

    private static WrittenFrame? ParseSos(string callSite)
    {
        var parts = SosCallSite().Match(callSite).Groups;
        if (parts["helper"].Value == "InlinedCallFrame")
        {
            return WrittenFrame.NativeCall;
        }

        var line = parts["file"].Success ? $"{parts["file"]}:{parts["line"]}" : null;
        return WrittenFrame.Parse(AssemblyOf(parts["module"]), parts["method"].Value, line);
    }

    private static WrittenFrame? ParseDotnetStack(string line)
    {
        var parts = DotnetStackFrame().Match(line).Groups;
        return parts["method"].Value == "?"
            ? WrittenFrame.Unknown
            : WrittenFrame.Parse(AssemblyOf(parts["module"]), parts["method"].Value, line: null);
    }

    private static string? AssemblyOf(Group module) =>
        module.Success ? ModuleSuffix().Replace(module.Value, "") : null;

    private void ReadLine(string line)
    {
        if (line.Contains("Thread ", StringComparison.Ordinal) && Header().Match(line) is { Success: true } header)
        {
            BeginThread(int.Parse(header.Groups["id"].Value, NumberStyles.HexNumber, CultureInfo.InvariantCulture));
            _isSos = header.Groups["sos"].Success;
            return;
        }

        if (_thread is null || Prompt().IsMatch(line))
        {
            _thread = null;
            return;
        }

        var addresses = _isSos ? SosAddresses().Match(line) : null;
        if (addresses is { Success: false })
        {
            return;
        }

        var text = line[(addresses is null ? 0 : addresses.Index + addresses.Length)..].Trim();
        if (!_frames.TryGetValue(text, out var frame))
        {
            frame = _isSos ? ParseSos(text) : ParseDotnetStack(text);
            _frames[text] = frame;
        }

        if (frame is not null)
        {
            _thread.Add(frame);
            _endsInMidLine = !text.Contains(')') && frame != WrittenFrame.NativeCall && frame != WrittenFrame.Unknown;
        }
    }

    /// <summary>A thread that comes again begins another report.</summary>
    private void BeginThread(int id)
    {
        if (_reports[^1].ContainsKey(id))
        {
            _reports.Add([]);
        }

        _thread = [];
        _reports[^1][id] = _thread;
    }

    private Recording? ToRecording(IReadOnlyList<string> own)
    {
        var written = _frames.Values.OfType<WrittenFrame>().ToHashSet();
        if (written.Count == 0)
        {
            return null;
        }

        var owners = new TextFrames(written, own);
        var frames = written.ToDictionary(frame => frame, owners.ToFrame);
        Dictionary<IReadOnlyList<WrittenFrame>, CallStack> stacks = new(new SequenceComparer<WrittenFrame>());
        var snapshots = _reports.Select((threads, index) => new Snapshot(
            TimeSpan.FromSeconds(index),
            [.. threads.Where(thread => thread.Value.Count > 0).Select(thread => ToThread(thread.Key, thread.Value))]));
        return new Recording(new WatchedProcess(Id: 0, owners.Program, Runtime: null, Cores: null, CpuQuota: null))
        {
            Snapshots = [.. snapshots],
            IsOfSingleMoments = true,
            HasLostEvents = _endsInMidLine,
        };

        ThreadStack ToThread(int id, List<WrittenFrame> lines)
        {
            if (!stacks.TryGetValue(lines, out var stack))
            {
                stack = new CallStack(lines.ConvertAll(line => frames[line]));
                stacks[lines] = stack;
            }

            return new ThreadStack(id, stack, Weight: 1, Facts: default);
        }
    }

    [
        GeneratedRegex(
            @"(?<sos>OS Thread Id:)\s*0x(?<id>[0-9a-f]{1,8})\b|\bThread \(0x(?<id>[0-9a-f]{1,8})\):",
            RegexOptions.IgnoreCase),
    ]
    private static partial Regex Header();

    // That of WinDbg, or of dotnet-dump with a command. The next command's output is not this thread's.
    [GeneratedRegex(@"^\s*(\d+:\d+(:\w+)?> |> [a-z!]+( -\w+)*\s*$)")]
    private static partial Regex Prompt();

    [GeneratedRegex(@"\b[0-9a-fA-F`]{8,17}\s+[0-9a-fA-F`]{8,17}\s")]
    private static partial Regex SosAddresses();

    // [HelperMethodFrame: 0042] Shop.dll!Shop.Orders.Load(Int32) + 51 [C:\src\Orders.cs @ 12], of which most is
    // optional.
    [GeneratedRegex(
        @"^(\[(?<helper>\w*Frame\w*)[^\]]*\]\s*)?((?<module>[^\s!(]+\.(dll|exe))!)?(?<method>[^!]*?)"
            + @"(\s\[(?<file>[^\[\]]+) @ (?<line>\d+)\])?$",
        RegexOptions.NonBacktracking | RegexOptions.ExplicitCapture)]
    private static partial Regex SosCallSite();

    // System.Private.CoreLib.il!System.Threading.Thread.Sleep(int32)
    [GeneratedRegex(@"(?<module>[\w.?-]*)!(?<method>\?|[\w<].*)", RegexOptions.NonBacktracking)]
    private static partial Regex DotnetStackFrame();

    [GeneratedRegex(@"(\.(il|ni|dll|exe))+$")]
    private static partial Regex ModuleSuffix();
}
