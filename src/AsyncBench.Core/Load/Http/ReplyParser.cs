using System.Buffers;
using System.Buffers.Text;
using System.Text;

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
    private Headers _headers;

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
        Require(
            line.StartsWith("HTTP/1."u8)
                && line
                    is [
                        _,
                        _,
                        _,
                        _,
                        _,
                        _,
                        _,
                        >= (byte)'0'
                        and <= (byte)'9',
                        (byte)' ',
                        not (byte)'0',
                        _,
                        _,
                        .. var reason,
                    ]
                && reason is [] or [(byte)' ', ..]
                && IsNumber(line[9..12]),
            "not HTTP/1.1"
        );
        Status = ((line[9] - '0') * 100) + ((line[10] - '0') * 10) + (line[11] - '0');
        _headers = new Headers { IsHttp10 = line[7] == '0' };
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

    private static bool IsNumber(ReadOnlySpan<byte> text) => !text.ContainsAnyExceptInRange((byte)'0', (byte)'9');

    private static void Require(bool condition, string fault)
    {
        if (!condition)
        {
            throw new InvalidDataException(fault);
        }
    }

    /// <summary>The three headers that decide how a reply is framed.</summary>
    private struct Headers
    {
        private Name _current;
        private bool _close;
        private bool _keepAlive;

        private enum Name
        {
            Other,
            ContentLength,
            TransferEncoding,
            Connection,
        }

        public bool IsHttp10 { get; init; }

        public long? Length { get; private set; }

        /// <summary>Whether the last transfer coding is chunked; null when there is none.</summary>
        public bool? IsChunked { get; private set; }

        // A reply with both a length and a coding may have confused a proxy on the way, so the connection is not used
        // again.
        public readonly bool AllowKeepAlive =>
            !_close && (IsHttp10 ? _keepAlive && IsChunked is null : IsChunked is null || Length is null);

        public void Start(ReadOnlySpan<byte> name) =>
            _current =
                Ascii.EqualsIgnoreCase(name, "content-length"u8) ? Name.ContentLength
                : Ascii.EqualsIgnoreCase(name, "transfer-encoding"u8) ? Name.TransferEncoding
                : Ascii.EqualsIgnoreCase(name, "connection"u8) ? Name.Connection
                : Name.Other;

        public void Add(ReadOnlySpan<byte> value)
        {
            if (_current == Name.Other)
            {
                return;
            }

            foreach (var range in value.Split((byte)','))
            {
                var item = value[range].Trim(" \t"u8);
                switch (_current)
                {
                    case Name.ContentLength when !item.IsEmpty:
                        Require(
                            Utf8Parser.TryParse(item, out long length, out _)
                                && IsNumber(item)
                                && (Length ?? length) == length,
                            "bad Content-Length"
                        );
                        Length = length;
                        break;
                    case Name.TransferEncoding when !item.IsEmpty:
                        IsChunked = Ascii.EqualsIgnoreCase(item, "chunked"u8);
                        break;
                    case Name.Connection:
                        _close |= Ascii.EqualsIgnoreCase(item, "close"u8);
                        _keepAlive |= Ascii.EqualsIgnoreCase(item, "keep-alive"u8);
                        break;
                }
            }
        }
    }
}
