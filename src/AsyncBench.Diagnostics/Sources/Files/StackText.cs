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

    /// <summary>The text of the frame that is being read, which may go on in the next line.</summary>
    private string? _frame;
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

        stacks.EndFrame();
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
        var header = line.Contains("Thread ", StringComparison.Ordinal) ? Header().Match(line) : Match.Empty;
        if (header.Success || Prompt().IsMatch(line))
        {
            EndFrame();
            _thread = header.Success ? BeginThread(header.Groups["id"].Value) : null;
            _isSos = header.Groups["sos"].Success;
        }
        else if (_thread is not null && FrameIn(line) is { } text)
        {
            EndFrame();
            _frame = text;
        }
        else if (ContinuesFrame(line))
        {
            _frame += line.Trim();
        }
    }

    /// <summary>Whether a terminal has wrapped the frame before the end of the method's name.</summary>
    private bool ContinuesFrame(string line) =>
        _frame is { Length: < MaxLineLength } && !_frame.Contains('(') && (_frame[^1] != ']' || line.Contains('('));

    /// <summary>Null for a line that begins no frame.</summary>
    private string? FrameIn(string line)
    {
        if (!_isSos)
        {
            return DotnetStackStart().IsMatch(line) ? line.Trim() : null;
        }

        var addresses = SosAddresses().Match(line);
        return addresses.Success && line[(addresses.Index + addresses.Length)..].Trim() is { Length: > 0 } text
            ? text
            : null;
    }

    private void EndFrame()
    {
        if (_frame is not { } text)
        {
            return;
        }

        _frame = null;
        if (!_frames.TryGetValue(text, out var frame))
        {
            frame = _isSos ? ParseSos(text) : ParseDotnetStack(text);
            _frames[text] = frame;
        }

        if (frame is not null)
        {
            _thread?.Add(frame);
            _endsInMidLine = !text.Contains('(') && frame != WrittenFrame.NativeCall && frame != WrittenFrame.Unknown;
        }
    }

    /// <summary>A thread that comes again begins another report.</summary>
    private List<WrittenFrame> BeginThread(string hexId)
    {
        var id = int.Parse(hexId, NumberStyles.HexNumber, CultureInfo.InvariantCulture);
        if (_reports[^1].ContainsKey(id))
        {
            _reports.Add([]);
        }

        return _reports[^1][id] = [];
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

    [GeneratedRegex(
        @"(?<sos>OS Thread Id:)\s*0x(?<id>[0-9a-f]{1,8})\b|\bThread \(0x(?<id>[0-9a-f]{1,8})\):",
        RegexOptions.IgnoreCase)]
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

    [GeneratedRegex(@"[\w?]![\w?<]")]
    private static partial Regex DotnetStackStart();

    // System.Private.CoreLib.il!System.Threading.Thread.Sleep(int32)
    [GeneratedRegex(@"(?<module>[\w.?-]*)!(?<method>\?|[\w<].*)", RegexOptions.NonBacktracking)]
    private static partial Regex DotnetStackFrame();

    [GeneratedRegex(@"(\.(il|ni|dll|exe))+$")]
    private static partial Regex ModuleSuffix();
}
