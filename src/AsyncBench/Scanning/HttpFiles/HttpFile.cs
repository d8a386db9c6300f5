using System.Text.RegularExpressions;
using AsyncBench.Common;

namespace AsyncBench.Scanning.HttpFiles;

/// <summary>A request as a .http file has it.</summary>
internal sealed record WrittenRequest(int Line, string? Name, string Method, HttpText Url, Version Version)
{
    public List<(string Name, HttpText Value)> Headers { get; } = [];

    /// <summary>Its lines.</summary>
    public List<HttpText> Body { get; } = [];

    public IEnumerable<TextPart> Parts =>
        Headers.Select(header => header.Value).Concat(Body).Prepend(Url).SelectMany(text => text.Parts);
}

/// <summary>Reads the requests of a Visual Studio .http file, line by line.</summary>
internal sealed partial class HttpFile
{
    public const int MaxMebibytes = 1;

    private readonly Dictionary<string, HttpText> _variables;
    private readonly List<WrittenRequest> _requests = [];
    private WrittenRequest? _current;
    private string? _nextName;
    private bool _isInBody;

    private HttpFile(Dictionary<string, HttpText> environment) => _variables = environment;

    /// <param name="source">The file's name, for errors.</param>
    public static List<WrittenRequest> Parse(string text, string source, Dictionary<string, HttpText> environment)
    {
        var file = new HttpFile(environment);
        foreach (var (index, line) in TextFile.Lines(text).Index())
        {
            try
            {
                file.Read(line, index + 1);
            }
            catch (FormatException fault)
            {
                throw UserException.BadInput($"{source}, line {index + 1}: {fault.Message}.");
            }
        }

        return file._requests.Count > 0
            ? file._requests
            : throw UserException.BadInput($"{source} has no request, such as GET http://localhost:5080/orders.");
    }

    private static void RefuseUnsupported(string line)
    {
        if (Directive().Match(line) is { Success: true } directive)
        {
            throw new FormatException($"{directive.Groups[1].Value} is not supported");
        }

        if (FileOrScript().IsMatch(line))
        {
            throw new FormatException("scripts and files, which start with < or >, are not supported");
        }
    }

    private void Read(string rawLine, int number)
    {
        var line = rawLine.Trim();
        RefuseUnsupported(line);
        if (line.StartsWith("###", StringComparison.Ordinal))
        {
            _current = null;
            _isInBody = false;
        }
        else if (line.StartsWith('#') || line.StartsWith("//", StringComparison.Ordinal))
        {
            _nextName = RequestName().Match(line) is { Success: true } name ? name.Groups[1].Value : _nextName;
        }
        else if (_current is null)
        {
            ReadBeforeRequest(line, number);
        }
        else if (_isInBody)
        {
            ReadBody(_current, rawLine);
        }
        else
        {
            ReadHeader(_current, line);
        }
    }

    private void ReadBeforeRequest(string line, int number)
    {
        if (Definition().Match(line) is { Success: true } definition)
        {
            _variables[definition.Groups[1].Value] = Text(definition.Groups[2].Value);
        }
        else if (RequestLine().Match(line) is { Success: true, Groups: var parts })
        {
            var method = parts["method"].Success ? parts["method"].Value.ToUpperInvariant() : "GET";
            var version = new Version(parts["major"].Value is "2" or "3" ? $"{parts["major"]}.0" : "1.1");
            _current = new WrittenRequest(number, _nextName, method, Text(parts["url"].Value), version);
            _requests.Add(_current);
            _nextName = null;
        }
        else if (line != "")
        {
            throw new FormatException("write a request, such as GET http://localhost:5080/orders, or @name = value");
        }
    }

    private void ReadHeader(WrittenRequest request, string line)
    {
        RefuseSecondRequest(line);
        if (line == "")
        {
            _isInBody = true;
        }
        else if (HeaderLine().Match(line) is { Success: true } header)
        {
            request.Headers.Add((header.Groups[1].Value, Text(header.Groups[2].Value)));
        }
        else
        {
            throw new FormatException(line[0] is '?' or '&'
                ? "a URL on several lines is not supported"
                : "write a header, such as Accept: application/json, or an empty line before the body");
        }
    }

    private void ReadBody(WrittenRequest request, string line)
    {
        RefuseSecondRequest(line.Trim());
        request.Body.Add(Text(line));
    }

    private static void RefuseSecondRequest(string line)
    {
        if (RequestLine().Match(line).Groups["method"].Success)
        {
            throw new FormatException("put a line with ### between two requests");
        }
    }

    private HttpText Text(string text) => HttpText.Parse(text, _variables.GetValueOrDefault);

    [GeneratedRegex(@"^@([\w.-]+)\s*=\s*(.*)$")]
    private static partial Regex Definition();

    [GeneratedRegex(@"^(?:#|//)\s*@name[\s=]+([\w-]+)$")]
    private static partial Regex RequestName();

    // Those of other editors. Any other such line is a variable that is commented out.
    [GeneratedRegex(@"^(?:#|//)\s*(@(?:prompt|note|no-[\w-]+|ref|forceRef|import|loop|disabled))(?:$|\s+[^=\s])")]
    private static partial Regex Directive();

    [GeneratedRegex(@"^(<(@\w*)?|>+!?)\s+\S")]
    private static partial Regex FileOrScript();

    [GeneratedRegex(
        @"^((?<method>GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|TRACE)\s+)?(?<url>(https?://|\{\{|/).*?)"
            + @"(\sHTTP/(?<major>\d)(\.\d)?)?$",
        RegexOptions.IgnoreCase | RegexOptions.NonBacktracking)]
    private static partial Regex RequestLine();

    [GeneratedRegex(@"^([\w!#$%&'*+.^`|~-]+)\s*:\s*(.*)$")]
    private static partial Regex HeaderLine();
}
