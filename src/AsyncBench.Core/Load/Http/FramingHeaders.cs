using System.Buffers.Text;
using System.Text;

namespace AsyncBench.Core.Load.Http;

/// <summary>The three headers that decide how a reply is framed.</summary>
internal struct FramingHeaders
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
                    Length =
                        Utf8Parser.TryParse(item, out long length, out _)
                        && IsDigits(item)
                        && (Length ?? length) == length
                            ? length
                            : throw new InvalidDataException("bad Content-Length");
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

    public static bool IsDigits(ReadOnlySpan<byte> text) => !text.ContainsAnyExceptInRange((byte)'0', (byte)'9');
}
