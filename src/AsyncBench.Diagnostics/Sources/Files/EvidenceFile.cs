using System.Text;
using AsyncBench.Common;
using AsyncBench.Diagnostics.Recordings;

namespace AsyncBench.Diagnostics.Sources.Files;

/// <summary>A dump, a trace, or stacks as text, told apart by its content.</summary>
public static class EvidenceFile
{
    /// <summary>Over 10,000 threads with deep stacks.</summary>
    private const long MaxTextBytes = 256L << 20;
    private const long MaxTraceBytes = 2L << 30;

    private enum Kind
    {
        Text,
        Dump,
        Trace,
        Archive,
    }

    /// <summary>Null for any other text, which may be a scenario.</summary>
    /// <param name="own">The patterns of <c>--own</c>.</param>
    public static Recording? Read(string path, IReadOnlyList<string> own)
    {
        using var file = Open(path);
        switch (KindOf(file))
        {
            case Kind.Dump:
                return DumpFile.Read(path, own);
            case Kind.Trace:
                RequireAtMost(MaxTraceBytes, file, "a trace");
                return TraceFile.Read(path, own);
            case Kind.Archive:
                throw UserException.BadInput($"{path} is an archive. Unpack it first.");
            default:
                RequireAtMost(MaxTextBytes, file, "a file that is no dump or trace");
                return StackText.Read(new StreamReader(file), own);
        }
    }

    /// <summary>False for a pipe, which can be read only once.</summary>
    public static bool IsOne(string path)
    {
        if (new FileInfo(path).Length == 0)
        {
            return false;
        }

        using var file = Open(path);
        return file.CanSeek && (KindOf(file) is Kind.Dump or Kind.Trace || Read(path, own: []) is not null);
    }

    private static FileStream Open(string path)
    {
        try
        {
            return File.OpenRead(path);
        }
        catch (Exception fault) when (FileErrors.Matches(fault))
        {
            throw UserException.BadInput($"{path}: {fault.Message}");
        }
    }

    private static Kind KindOf(FileStream file)
    {
        var start = new byte[8];
        if (file.CanSeek)
        {
            RandomAccess.Read(file.SafeFileHandle, start, fileOffset: 0);
        }

        // A dump of Windows, of Linux, and of macOS.
        return Encoding.Latin1.GetString(start) switch
        {
            ['M', 'D', 'M', 'P', ..] or ['\x7F', 'E', 'L', 'F', ..] or ['\xCF', '\xFA', '\xED', '\xFE', ..] =>
                Kind.Dump,
            "Nettrace" => Kind.Trace,
            ['P', 'K', '\x03', '\x04', ..] or ['\x1F', '\x8B', ..] => Kind.Archive,
            _ => Kind.Text,
        };
    }

    private static void RequireAtMost(long maxBytes, FileStream file, string kind)
    {
        if (file.CanSeek && file.Length > maxBytes)
        {
            throw UserException.BadInput(
                $"{Path.GetFileName(file.Name)} has {file.Length >> 20} MiB, "
                    + $"and {kind} may have at most {maxBytes >> 20} MiB.");
        }
    }
}
