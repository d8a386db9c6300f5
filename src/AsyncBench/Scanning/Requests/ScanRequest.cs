using System.Net;
using AsyncBench.Core.Results;

namespace AsyncBench.Scanning.Requests;

/// <summary>One endpoint to visit, from either kind of document.</summary>
/// <param name="Path">As the document has it. It holds no value, and so no secret.</param>
/// <param name="Build">From the named replies so far. It gives null if one of them lacks a value.</param>
internal sealed record ScanRequest(
    string Method,
    string Path,
    Func<IReadOnlyDictionary<string, Exchange>, Message?> Build)
{
    /// <summary>The name by which later requests use its reply.</summary>
    public string? Name { get; init; }

    /// <summary>Why it is not sent; null if it is.</summary>
    public NoReply? Skip { get; init; }

    /// <summary>A URL that reaches it, without secrets.</summary>
    public required string ExampleUrl { get; init; }

    public IReadOnlyList<string> HeaderNames { get; init; } = [];

    /// <summary>Whether it only reads, so that it may be sent many times.</summary>
    public bool IsSafe => Method is "GET" or "HEAD";
}

internal sealed record Header(string Name, string Value);

/// <summary>A request as it is sent. It may hold secrets, so it is never printed or saved.</summary>
internal sealed record Message(string Method, Uri Url, IReadOnlyList<Header> Headers, string? Body)
{
    public Version Version { get; init; } = HttpVersion.Version11;
}

/// <summary>A request and its reply, which are never printed or saved.</summary>
internal sealed record Exchange(Message Request, int Status, IReadOnlyList<Header> Headers, string Body)
{
    /// <summary>Whether the reply is one that never ends, so that its body was not read.</summary>
    public bool IsStream { get; init; }

    public bool IsSuccess => Status is >= 200 and < 300;
}
