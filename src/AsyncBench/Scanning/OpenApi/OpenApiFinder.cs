using System.Text;
using System.Text.RegularExpressions;
using AsyncBench.Cli.Wording;
using AsyncBench.Common;
using AsyncBench.Scanning.Requests;

namespace AsyncBench.Scanning.OpenApi;

/// <summary>Fetches a service's OpenAPI document.</summary>
internal static class OpenApiFinder
{
    /// <summary>Where ASP.NET Core and Swashbuckle publish it by default.</summary>
    private static readonly string[] UsualPaths =
    [
        "/openapi/v1.json",
        "/swagger/v1/swagger.json",
        "/openapi/v1.yaml",
        "/swagger/v1/swagger.yaml",
        "/openapi.json",
        "/swagger.json",
    ];

    /// <param name="url">That of the service or of its document.</param>
    /// <returns>The document's text, where it was, and the service's root.</returns>
    public static (string Text, Uri Found, Uri Root) Find(Uri url, ScanClient client, CancellationToken cancellation)
    {
        const int MaxBytes = OpenApiRequests.MaxMebibytes << 20;
        List<string> answers = [];
        foreach (var (candidate, root) in Candidates(url))
        {
            var reply = Get(candidate);
            if (reply.Body.Length > MaxBytes || Encoding.UTF8.GetByteCount(reply.Body) > MaxBytes)
            {
                throw UserException.BadInput(
                    $"{candidate.AbsolutePath}: such a file may be at most {OpenApiRequests.MaxMebibytes} MiB.");
            }

            // A single-page application answers every path with its page.
            if (reply.IsSuccess && IsDocument(reply.Body))
            {
                return (reply.Body, candidate, root);
            }

            answers.Add($"{candidate.AbsolutePath} ({(reply.IsSuccess ? "something else" : reply.Status)})");
        }

        throw UserException.BadInput(
            $"There is no OpenAPI document at {Text.List(answers.Take(3))}. Many services publish theirs only with "
                + "ASPNETCORE_ENVIRONMENT=Development. Give its URL, its file with --url, or a .http file.");

        Exchange Get(Uri candidate)
        {
            try
            {
                return client.Send(new Message("GET", candidate, [], Body: null), MaxBytes + 1, cancellation);
            }
            catch (NoReplyException fault)
            {
                throw UserException.CouldNotMeasure(
                    $"Cannot fetch {Secrets.MaskUrl($"{candidate}")}: {ScanSummary.Describe(fault.Reason)}.");
            }
        }
    }

    private static bool IsDocument(string text) =>
        !text.AsSpan().TrimStart().StartsWith('<')
        && (text.Contains("openapi", StringComparison.Ordinal) || text.Contains("swagger", StringComparison.Ordinal));

    private static IEnumerable<(Uri Document, Uri Root)> Candidates(Uri url)
    {
        var origin = ScanClient.OriginOf(url);
        var path = url.AbsolutePath.TrimEnd('/');
        var folder = Regex.Replace(path, "/(swagger|openapi|scalar)([/.].*)?$", "", RegexOptions.IgnoreCase);
        if (Path.GetExtension(path) is ".json" or ".yaml" or ".yml")
        {
            return [(url, new Uri(folder == path ? origin : origin + folder))];
        }

        string[] roots = [origin + folder, origin];
        var usual = roots.Distinct()
            .SelectMany(_ => UsualPaths, (root, usual) => (new Uri(root + usual), new Uri(root)));
        return path == "" ? usual : usual.Append((url, new Uri(origin)));
    }
}
