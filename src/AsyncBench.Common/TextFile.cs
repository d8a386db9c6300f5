using System.Text;

namespace AsyncBench.Common;

/// <summary>A user's text file: UTF-8, or any Unicode encoding with a byte order mark.</summary>
public static class TextFile
{
    /// <param name="maxMebibytes">More is refused as soon as it has been read.</param>
    /// <exception cref="UserException">It is missing, too long, or not text.</exception>
    public static string Read(string path, int maxMebibytes)
    {
        try
        {
            using var file = File.OpenRead(path);
            return Read(file, path, maxMebibytes);
        }
        catch (Exception fault) when (FileErrors.Matches(fault))
        {
            throw UserException.BadInput(
                File.Exists(path) ? $"{path}: {fault.Message}" : $"There is no file {Secrets.MaskUrl(path)}.");
        }
    }

    public static string[] Lines(string text) => text.Split(["\r\n", "\n", "\r"], StringSplitOptions.None);

    /// <param name="source">Its name, for errors.</param>
    public static string Read(Stream content, string source, int maxMebibytes)
    {
        using var reader = new StreamReader(content, new UTF8Encoding(false, throwOnInvalidBytes: true));
        var text = new char[(maxMebibytes << 20) + 1];
        try
        {
            var length = reader.ReadBlock(text);
            return length < text.Length
                ? new string(text, 0, length)
                : throw UserException.BadInput($"{source}: such a file may be at most {maxMebibytes} MiB.");
        }
        catch (DecoderFallbackException)
        {
            throw UserException.BadInput($"{source}: this is not Unicode text. Save it as UTF-8.");
        }
    }
}
