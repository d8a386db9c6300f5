using AsyncBench.Common;
using AsyncBench.Core.Load;
using AsyncBench.Core.Load.Http;
using AsyncBench.Core.Results;

namespace AsyncBench.Core.Running;

/// <summary>
/// Ends a run whose server no longer accepts connections, since the rest would measure nothing.
/// Windows also refuses when a starved server's accept queue is full, so one that shows life is not given up.
/// </summary>
internal sealed class Reachability(Uri url)
{
    /// <summary>Long enough to see two samples without a reply, so that a quick restart does not end the run.</summary>
    private const double GiveUpAfterSeconds = 1.5;

    private double? _failingSince;
    private Failure? _lastingFailure;
    private bool _wasRefused;

    public void Add(Sample sample, Tally outcomes, bool serverHoldsRequests)
    {
        var failure = outcomes.Failures.Keys.FirstOrDefault(IsConnectFailure);
        _wasRefused |= outcomes.Failures.ContainsKey(Failure.Refused);
        var isAliveButFull = failure == Failure.Refused && (serverHoldsRequests || sample.Threads is not null);

        // A sample with neither a reply nor such a failure changes nothing: on Windows, a refusal takes 2 s.
        if (outcomes.Counts.Replied > 0 || isAliveButFull)
        {
            _failingSince = null;
        }
        else if (failure is not null)
        {
            _failingSince ??= sample.Seconds;
            _lastingFailure = sample.Seconds - _failingSince.Value >= GiveUpAfterSeconds ? failure : null;
        }
    }

    public void ThrowIfConnectsKeepFailing()
    {
        if (_lastingFailure is { } failure)
        {
            throw GiveUp(failure);
        }
    }

    /// <summary>For the end of a phase, since a server that died in its last moments has not been missed yet.</summary>
    public void ThrowIfGone(bool showsLife, CancellationToken cancellation)
    {
        if (_wasRefused && !showsLife && Addresses.FindListening(url, cancellation) is null)
        {
            throw GiveUp(Failure.Refused);
        }
    }

    private static bool IsConnectFailure(Failure failure) =>
        failure.Kind is FailureKind.Refused or FailureKind.UntrustedCertificate or FailureKind.TlsHandshake;

    private UserException GiveUp(Failure failure) =>
        UserException.CouldNotMeasure($"Gave up on {url.Authority}: {failure.Label}. {FailureAdvice.For(failure)}");
}
