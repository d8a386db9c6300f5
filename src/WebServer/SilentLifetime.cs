namespace WebServer;

/// <summary>
/// Keeps the host from taking Ctrl+C for itself. Its orderly shutdown would queue behind every blocked request, and on
/// Windows its handler can keep the signal from ours.
/// </summary>
internal sealed class SilentLifetime : IHostLifetime
{
    public Task WaitForStartAsync(CancellationToken cancellationToken) => Task.CompletedTask;

    public Task StopAsync(CancellationToken cancellationToken) => Task.CompletedTask;
}
