using AsyncBench.Common;
using AsyncBench.Core.Load.Http;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Servers;

/// <summary>The user's service as a target. Nothing is sent before the load: many starve only on first use.</summary>
internal sealed class ServiceTargets
{
    private readonly Dictionary<RequestSettings, Request> _requests;

    /// <summary>Builds each request once, before the run, so that a bad one is refused before any load.</summary>
    public ServiceTargets(Scenario scenario) =>
        _requests = scenario.Phases
            .Where(phase => phase.Kind == PhaseKind.Load)
            .Select(SettingsOf)
            .Distinct()
            .ToDictionary(settings => settings, settings => new Request(settings));

    public static UserException NotListening(Uri url) =>
        UserException.CouldNotMeasure(
            $"Nothing accepts connections at {url.Host}:{url.Port}. Start the service, or check the URL.");

    public Uri UrlOf(Phase phase) => _requests[SettingsOf(phase)].Url;

    public Target Open(Phase phase, CancellationToken cancellation)
    {
        var request = _requests[SettingsOf(phase)];
        var address = Addresses.FindListening(request.Url, cancellation) ?? throw NotListening(request.Url);
        return new Target { Load = (request, address) };
    }

    private static RequestSettings SettingsOf(Phase phase) =>
        (phase.Request ?? new RequestSettings()).To(phase.Endpoint);
}
