using AsyncBench.Common.Net;

namespace AsyncBench.Core.Results;

public static class FailureAdvice
{
    /// <summary>What to do about a failure, where there is something to say.</summary>
    public static string? For(Failure failure) =>
        failure switch
        {
            { Kind: FailureKind.Refused } =>
                "The server has stopped or does not listen there, or, on Windows, is too starved to accept.",
            { Kind: FailureKind.UntrustedCertificate } => "For a development certificate, add -k.",
            { Kind: FailureKind.TlsHandshake } => "If that port serves plain HTTP, write http://.",
            { Kind: FailureKind.TooManyOpenFiles } => OpenFiles.Advice,
            { Status: 301 or 302 or 303 or 307 or 308 } =>
                "Redirects are not followed: load the address that it points to.",
            { Status: 401 or 403 } => "Send credentials, as in -H \"Authorization: Bearer ...\".",
            { Status: 415 } => "Name the body's type, as in -H \"Content-Type: application/json\".",
            _ => null,
        };
}
