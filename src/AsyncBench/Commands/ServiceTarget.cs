using AsyncBench.Common.Hosting;
using AsyncBench.Core.Load.Http;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Commands;

/// <summary>
/// The user's own service as a target. Nothing is sent before the load, since many services starve on first use only.
/// </summary>
internal static class ServiceTarget
{
    public static RequestSettings Settings(Phase phase) => (phase.Request ?? new RequestSettings()).To(phase.Endpoint);

    public static bool IsListening(Phase phase, CancellationToken cancellation) =>
        Addresses.FindListening(new Request(Settings(phase)).Url, cancellation) is not null;

    /// <param name="keepWaiting">Whether to try again while nothing listens.</param>
    public static Target Open(Phase phase, Func<bool> keepWaiting, CancellationToken cancellation)
    {
        var request = new Request(Settings(phase));
        return new Target { Load = (request, Addresses.WaitForListening(request.Url, GiveUp, cancellation)) };

        void GiveUp()
        {
            if (!keepWaiting())
            {
                throw UserException.CouldNotMeasure(
                    $"Nothing accepts connections at {request.Url.Host}:{request.Url.Port}. Start the service, "
                        + "or check the URL."
                );
            }
        }
    }
}
