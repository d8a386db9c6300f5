using AsyncBench.Cli.Wording;
using AsyncBench.Common;
using AsyncBench.Common.Net;
using AsyncBench.Scanning.HttpFiles;
using AsyncBench.Scanning.OpenApi;
using AsyncBench.Scanning.Requests;

namespace AsyncBench.Scanning;

/// <summary>A service, and how its requests are found.</summary>
/// <param name="Plan">Call it once the service listens, since its document may come from the service itself.</param>
internal sealed record ScanTarget(Uri Service, Func<ScanClient, CancellationToken, List<ScanRequest>> Plan)
{
    public const int MaxEndpoints = 2000;

    /// <summary>A file is read at once, so that a bad one is refused before anything is started.</summary>
    /// <param name="service">From <c>--url</c>.</param>
    /// <param name="environment">From <c>--env</c>.</param>
    public static ScanTarget Open(string urlOrFile, Uri? service, IReadOnlyList<string> methods, string? environment)
    {
        var isUrl = urlOrFile.Contains("://", StringComparison.Ordinal);
        if (!isUrl && Path.GetExtension(urlOrFile).ToUpperInvariant() is ".HTTP" or ".REST")
        {
            var text = TextFile.Read(urlOrFile, HttpFile.MaxMebibytes);
            var written = HttpFile.Parse(text, urlOrFile, HttpEnvironment.Read(urlOrFile, environment));
            var file = new HttpFileRequests(RequireFew(written), urlOrFile, service);
            var planned = file.Plan(methods);
            return new ScanTarget(file.Service, (_, _) => planned);
        }

        if (environment is not null)
        {
            throw UserException.BadInput("--env chooses the variables of a .http file, and this is none.");
        }

        return isUrl ? FromUrl(ParseUrl(urlOrFile), service, methods) : FromDocument(urlOrFile, service, methods);
    }

    private static Uri ParseUrl(string text)
    {
        try
        {
            return Network.ParseUrl(text);
        }
        catch (FormatException fault)
        {
            throw UserException.BadInput($"The target is no URL: {fault.Message}.");
        }
    }

    private static ScanTarget FromUrl(Uri url, Uri? service, IReadOnlyList<string> methods) =>
        new(service ?? url, (client, cancellation) =>
        {
            var (text, found, root) = OpenApiFinder.Find(url, client, cancellation);
            var source = Secrets.MaskUrl($"{found}");
            return RequireFew(
                OpenApiRequests.Of(OpenApiRequests.Parse(text, source), source, service ?? root, methods));
        });

    private static ScanTarget FromDocument(string path, Uri? service, IReadOnlyList<string> methods)
    {
        var document = OpenApiRequests.Parse(TextFile.Read(path, OpenApiRequests.MaxMebibytes), path);
        if (service is null)
        {
            throw UserException.BadInput(
                "Give the service's address with --url, such as --url http://localhost:5080. "
                    + "A scan never takes it from the document.");
        }

        var planned = RequireFew(OpenApiRequests.Of(document, path, service, methods));
        return new ScanTarget(service, (_, _) => planned);
    }

    private static List<T> RequireFew<T>(List<T> requests) =>
        requests.Count <= MaxEndpoints
            ? requests
            : throw UserException.BadInput(
                $"There are {Text.Count(requests.Count, "endpoint")}, "
                    + $"and a scan takes at most {Text.Count(MaxEndpoints)}.");
}
