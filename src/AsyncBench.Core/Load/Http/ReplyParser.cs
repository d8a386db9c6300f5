using System.Buffers;
using System.Buffers.Text;

namespace AsyncBench.Core.Load.Http;

/// <summary>
/// Finds where an HTTP/1.1 reply ends, by RFC 9112, in bytes that may be split anywhere. It keeps the status and no
/// more. A reply that cannot be framed throws <see cref="InvalidDataException"/>.
/// </summary>
/// <param name="toHead">
/// Whether the replies answer HEAD requests, and so have no body whatever their headers say.
/// </param>
internal sealed class ReplyParser(bool toHead)
{
    /// <summary>
    /// The limit on all header sections of a reply together, and on each chunk's size line with the trailers after it.
    /// </summary>
    public const int MaxHeaderBytes = 64 * 1024;

    private ArrayBufferWriter<byte>? _splitLine;
    private State _state;
    private int _headerBytes;
    private long _remaining;
    private FramingHeaders _headers;

    private enum State
    {
        StatusLine,
        Headers,
        Body,
        BodyUntilClose,
        ChunkSize,
        Chunk,
        ChunkEnd,
        Trailers,
        Done,
    }

    public int Status { get; private set; }

    /// <summary>Whether the connection can carry another request, once the reply has ended.</summary>
    public bool KeepAlive { get; private set; }

    /// <summary>Whether the end of the stream, right now, completes the reply rather than cutting it short.</summary>
    public bool EndsAtClose => _state == State.BodyUntilClose;

    public void Reset()
    {
        (_state, _headerBytes) = (State.StatusLine, 0);
        _splitLine?.ResetWrittenCount();
    }

    /// <summary>Takes the next bytes. True once the reply has ended.</summary>
    public bool Read(ReadOnlySpan<byte> bytes)
    {
        while (!bytes.IsEmpty && _state != State.Done)
        {
            bytes = bytes[
                (
                    _state switch
                    {
                        State.BodyUntilClose => bytes.Length,
                        State.Body or State.Chunk => Skip(bytes.Length),
                        _ => TakeLine(bytes),
                    }
                )..
            ];
        }

        // Bytes that nobody asked for would be taken for the next reply.
        KeepAlive &= bytes.IsEmpty;
        return _state == State.Done;
    }

    private int Skip(int available)
    {
        var skipped = (int)Math.Min(_remaining, available);
        _remaining -= skipped;
        if (_remaining == 0)
        {
            _state = _state == State.Body ? State.Done : State.ChunkEnd;
        }

        return skipped;
    }

    private int TakeLine(ReadOnlySpan<byte> bytes)
    {
        var end = bytes.IndexOf((byte)'\n');
        var line = end < 0 ? bytes : bytes[..(end + 1)];
        var taken = line.Length;
        _headerBytes += taken;
        Require(_headerBytes <= MaxHeaderBytes, "headers over 64 KiB");

        if (end < 0 || _splitLine is { WrittenCount: > 0 })
        {
            (_splitLine ??= new()).Write(line);
            line = _splitLine.WrittenSpan;
        }

        if (end >= 0)
        {
            ReadLine(line.EndsWith("\r\n"u8) ? line[..^2] : line[..^1]);
            _splitLine?.ResetWrittenCount();
        }

        return taken;
    }

    private void ReadLine(ReadOnlySpan<byte> line) =>
        _state = _state switch
        {
            State.StatusLine => ReadStatus(line),
            State.Headers => line.IsEmpty ? ChooseFraming() : ReadHeader(line),
            State.ChunkSize => ReadChunkSize(line),
            State.ChunkEnd => line.IsEmpty ? State.ChunkSize : throw new InvalidDataException("bad chunk"),
            _ => line.IsEmpty ? State.Done : State.Trailers,
        };

    private State ReadStatus(ReadOnlySpan<byte> line)
    {
        // HTTP/1.1 200 OK
        var isWellFormed =
            line.Length >= 12
            && line.StartsWith("HTTP/1."u8)
            && char.IsAsciiDigit((char)line[7])
            && line[8] == ' '
            && FramingHeaders.IsDigits(line[9..12])
            && line[12..] is [] or [(byte)' ', ..];
        Status = isWellFormed ? int.Parse(line[9..12], provider: null) : 0;
        Require(Status >= 100, "not HTTP/1.1");
        _headers = new FramingHeaders { IsHttp10 = line[7] == '0' };
        return State.Headers;
    }

    private State ReadHeader(ReadOnlySpan<byte> line)
    {
        // A line that starts with white space continues the header before it.
        if (line[0] is not ((byte)' ' or (byte)'\t'))
        {
            var colon = line.IndexOf((byte)':');
            Require(colon > 0, "bad header");
            _headers.Start(line[..colon]);
            line = line[(colon + 1)..];
        }

        _headers.Add(line);
        return State.Headers;
    }

    private State ChooseFraming()
    {
        const int SwitchingProtocols = 101,
            NoContent = 204,
            NotModified = 304;
        if (Status is < 200 and not SwitchingProtocols)
        {
            return State.StatusLine;
        }

        var framing = _headers switch
        {
            _ when toHead || Status is SwitchingProtocols or NoContent or NotModified => State.Done,
            { IsChunked: true } => State.ChunkSize,
            { IsChunked: false } or { Length: null } => State.BodyUntilClose,
            { Length: 0 } => State.Done,
            _ => State.Body,
        };
        (_remaining, _headerBytes) = (_headers.Length ?? 0, 0);
        KeepAlive = _headers.AllowKeepAlive && framing != State.BodyUntilClose && Status != SwitchingProtocols;
        return framing;
    }

    private State ReadChunkSize(ReadOnlySpan<byte> line)
    {
        Require(
            Utf8Parser.TryParse(line, out _remaining, out var digits, 'X')
                && _remaining >= 0
                && line[digits..].TrimStart(" \t"u8) is [] or [(byte)';', ..],
            "bad chunk"
        );
        _headerBytes = 0;
        return _remaining > 0 ? State.Chunk : State.Trailers;
    }

    private static void Require(bool condition, string fault)
    {
        if (!condition)
        {
            throw new InvalidDataException(fault);
        }
    }
}
