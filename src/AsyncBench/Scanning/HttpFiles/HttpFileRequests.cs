using System.Text.RegularExpressions;
using AsyncBench.Common;
using AsyncBench.Core.Results;
using AsyncBench.Scanning.Requests;

namespace AsyncBench.Scanning.HttpFiles;

/// <summary>Decides which of a .http file's requests are sent, in what order, and where.</summary>
internal sealed partial class HttpFileRequests
{
    private readonly string _source;
    private readonly List<WrittenRequest> _written;
    private readonly Dictionary<string, WrittenRequest> _byName = new(StringComparer.OrdinalIgnoreCase);

    /// <summary>The origin that most of the file's requests have, which stands for the service.</summary>
    private readonly string _writtenOrigin;

    /// <param name="service">From <c>--url</c>; null to send the requests where the file says.</param>
    public HttpFileRequests(List<WrittenRequest> written, string source, Uri? service)
    {
        _source = source;
        _written = written;
        foreach (var request in written.Where(request => request.Name is not null))
        {
            if (!_byName.TryAdd(request.Name!, request))
            {
                throw Refuse(request, $"an earlier request has the name {request.Name} too");
            }
        }

        var origins = written.Select(WrittenOriginOf).OfType<string>();
        _writtenOrigin = origins.CountBy(origin => origin).DefaultIfEmpty().MaxBy(origin => origin.Value).Key ?? "";
        Service = service ?? (Uri.TryCreate(_writtenOrigin, UriKind.Absolute, out var url) ? url : throw NoAddress());
    }

    public Uri Service { get; }

    /// <summary>In the file's order, but each after those whose replies it uses.</summary>
    public List<ScanRequest> Plan(IReadOnlyList<string> methods)
    {
        var chosen = _written.FindAll(request => methods.Contains(request.Method) && !IsForOtherHost(request));

        // Nothing refers to a login that sets a cookie.
        var lastLine = chosen.LastOrDefault()?.Line;
        var logins = _written.Where(request => request.Line < lastLine && IsLogin(request) && !IsForOtherHost(request));
        List<WrittenRequest> sent = [];
        HashSet<WrittenRequest> begun = new(ReferenceEqualityComparer.Instance);
        foreach (var request in chosen.Concat(logins).OrderBy(request => request.Line))
        {
            AddAfterItsSources(request, sent, begun, depth: 0);
        }

        var skipped = _written.Where(request => !begun.Contains(request)).Select(request => Plan(request) with
        {
            Skip = IsForOtherHost(request) ? NoReply.OtherHost : NoReply.MethodNotChosen,
        });
        return [.. sent.Select(Plan), .. skipped];
    }

    /// <summary>Empty for a path alone; null where it comes from a reply, or from a variable without a value.</summary>
    private static string? WrittenOriginOf(WrittenRequest request)
    {
        var known =
            string.Concat(request.Url.Parts.TakeWhile(part => part.Value is not null).Select(part => part.Value));
        if (known.StartsWith('/'))
        {
            return "";
        }

        return Uri.TryCreate(known.Trim(), UriKind.Absolute, out var url) && url.Scheme is "http" or "https"
            ? ScanClient.OriginOf(url)
            : null;
    }

    /// <summary>
    /// The path, with the names of its variables and not their values. Those that give the host stay.
    /// </summary>
    private static string PathOf(WrittenRequest request)
    {
        var text = "";
        foreach (var part in request.Url.Parts)
        {
            var isInPath = text.StartsWith('/') || UpToPath().IsMatch(text) || part.Value is null;
            text += isInPath && part.Variable is not null ? $"{{{{{part.Variable}}}}}" : part.Value;
        }

        var path = Origin().Replace(text.Trim(), "").Split('?', '#')[0];
        return Secrets.MaskUrl(path == "" ? "/" : path);
    }

    private static bool IsLogin(WrittenRequest request) =>
        request.Method == "POST"
            && (Login().IsMatch(request.Name ?? "") || Login().IsMatch(PathOf(request).TrimEnd('/')));

    private bool IsForOtherHost(WrittenRequest request) =>
        WrittenOriginOf(request) is { Length: > 0 } origin && origin != _writtenOrigin;

    private void AddAfterItsSources(
        WrittenRequest request,
        List<WrittenRequest> sent,
        HashSet<WrittenRequest> begun,
        int depth)
    {
        const int MaxDepth = 50;
        if (!begun.Add(request))
        {
            return;
        }

        if (request.Parts.FirstOrDefault(part => part.Fault is not null) is { Fault: { } fault })
        {
            throw Refuse(request, fault);
        }

        foreach (var name in request.Parts.Select(part => part.Reference?.Request).OfType<string>().Distinct())
        {
            var source = _byName.GetValueOrDefault(name) ?? throw Refuse(request, $"no request has '# @name {name}'");
            if (depth == MaxDepth || (begun.Contains(source) && !sent.Exists(each => each.Line == source.Line)))
            {
                throw Refuse(request, $"this request and {name} need each other's replies, or over {MaxDepth} others");
            }

            AddAfterItsSources(source, sent, begun, depth + 1);
        }

        sent.Add(request);
    }

    private ScanRequest Plan(WrittenRequest request) =>
        new(request.Method, PathOf(request), earlier => Build(request, earlier))
        {
            Name = request.Name,
            ExampleUrl = Secrets.MaskUrl(AtService(request.Url.WithoutSecrets.Trim())),
            HeaderNames = request.Headers.ConvertAll(header => header.Name),
        };

    private Message? Build(WrittenRequest request, IReadOnlyDictionary<string, Exchange> earlier)
    {
        var values = request.Headers.ConvertAll(header => header.Value.Expand(earlier));
        var lines = request.Body.ConvertAll(line => line.Expand(earlier));
        var isSendable = !lines.Contains(null) && values.TrueForAll(value => value?.Any(char.IsControl) == false);
        var address = AtService(request.Url.Expand(earlier)?.Trim() ?? "");
        if (!isSendable || !Uri.TryCreate(address, UriKind.Absolute, out var url))
        {
            return null;
        }

        // A reply may not send the scan to another host.
        if (!IsForOtherHost(request) && ScanClient.OriginOf(url) != ScanClient.OriginOf(Service))
        {
            return null;
        }

        var headers = request.Headers.Zip(values, (header, value) => new Header(header.Name, value!)).ToList();
        var isMultipart = headers.Exists(header => header.Value.StartsWith("multipart/", StringComparison.Ordinal));
        var body = string.Join(isMultipart ? "\r\n" : "\n", lines).Trim();
        return new Message(request.Method, url, headers, body == "" ? null : body) { Version = request.Version };
    }

    private string AtService(string url)
    {
        var origin = Origin().Match(url).Value;
        var written = Uri.TryCreate(origin, UriKind.Absolute, out var parsed) ? ScanClient.OriginOf(parsed) : null;
        var isService = url.StartsWith('/') || written == _writtenOrigin;
        return isService ? ScanClient.OriginOf(Service) + url[origin.Length..] : url;
    }

    private UserException NoAddress()
    {
        var fault = _written[0].Url.Parts.Select(part => part.Fault).OfType<string>().FirstOrDefault();
        return Refuse(
            _written[0], fault ?? "the URL does not start with http:// or https://; give the service with --url");
    }

    private UserException Refuse(WrittenRequest request, string reason) =>
        UserException.BadInput($"{_source}, line {request.Line}: {reason}.");

    [GeneratedRegex("^https?://[^/?#]*", RegexOptions.IgnoreCase)]
    private static partial Regex Origin();

    [GeneratedRegex("://[^/?#]*[/?#]")]
    private static partial Regex UpToPath();

    [GeneratedRegex("(^|/)(log|sign)[-_]?(in|on)$", RegexOptions.IgnoreCase)]
    private static partial Regex Login();
}
