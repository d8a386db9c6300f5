using System.Runtime.InteropServices;
using System.Security.Cryptography;

namespace Shop.Api;

/// <summary>
/// Fifty endpoints for a scan, with their OpenAPI document. Those under /v2/blocks block for a moment.
/// </summary>
internal static class ScanEndpoints
{
    private static readonly Lazy<Timer> Housekeeping = new(() => new Timer(_ => Sweep(), null, 0, period: 300));
    private static int _calls;

    public static void AddScanServices(this IServiceCollection services) =>
        services.AddScoped(_ => new Tenant(Task.Delay(4).ContinueWith(_ => "acme", TaskScheduler.Default).Result));

    public static void MapScanEndpoints(this WebApplication app)
    {
        app.Use((context, next) =>
        {
            if (context.Request.Path == "/v2/blocks/middleware")
            {
                Pause(2);
            }

            return next(context);
        });
        MapBlocking(app.MapGroup("/v2/blocks"));
        MapHealthy(app.MapGroup("/v2"));
        app.MapGet("/openapi/v1.json", (EndpointDataSource endpoints) => Document(endpoints));
    }

    private static void MapBlocking(RouteGroupBuilder blocks)
    {
        blocks.MapGet("/sleep", () => Thread.Sleep(1));
        blocks.MapGet("/wait/{id}", (int id) => Task.Delay(4 + id).Wait());
        blocks.MapGet("/sleep-after-await", SleepAfterAwaitAsync);
        blocks.MapGet("/wait-after-await", WaitAfterAwaitAsync);
        blocks.MapGet("/middleware", () => "ok");
        blocks.MapGet("/factory", (Tenant tenant) => tenant.Name);
        blocks.MapGet("/one-in-ten", SleepOnceInTenAsync);
        blocks.MapGet("/task-run", () => Task.Run(() => Thread.Sleep(10)));
        blocks.MapGet("/semaphore", WaitForSlot);
        blocks.MapGet("/native", () => OperatingSystem.IsWindows() ? SleepEx(4, 0) : usleep(4000));
    }

    private static void MapHealthy(RouteGroupBuilder group)
    {
        for (var number = 0; number < 11; number++)
        {
            var ms = 2 * number;
            group.MapGet($"/plain-{ms}", () => new { Items = Enumerable.Range(0, ms) });
            group.MapGet($"/delay-{ms}/{{id}}", (string id) => Task.Delay(ms));
            group.MapGet(
                $"/hash-{ms}",
                () => Rfc2898DeriveBytes.Pbkdf2("a", new byte[16], 1 + (1000 * ms), HashAlgorithmName.SHA256, 32));
        }

        group.MapGet("/starts-timer", () => Housekeeping.Value.GetHashCode());
        group.MapGet("/finished-task", () => Task.FromResult(1).Result);
        group.MapGet("/garbage", () => Enumerable.Range(0, 50_000).Select(number => $"{number}").ToList().Count);
        group.MapGet("/missing", () => Results.NotFound());
        group.MapGet("/private", (HttpRequest request) =>
            request.Headers.Authorization == "Bearer t0ken-of-ann" ? Results.Ok() : Results.Unauthorized());
        group.MapPost("/login", () => new { Token = "t0ken-of-ann" });
        group.MapDelete("/everything", () => Environment.Exit(9));
    }

    private static object Document(EndpointDataSource source)
    {
        var paths = source.Endpoints
            .OfType<RouteEndpoint>()
            .Where(endpoint => endpoint.RoutePattern.RawText!.StartsWith("/v2/", StringComparison.Ordinal))
            .ToDictionary(
                endpoint => endpoint.RoutePattern.RawText!,
                endpoint => endpoint.Metadata.GetRequiredMetadata<HttpMethodMetadata>().HttpMethods
                    .ToDictionary(method => method.ToLowerInvariant(), _ => new object()));
        return new { Openapi = "3.0.1", Paths = paths };
    }

    private static async Task SleepAfterAwaitAsync()
    {
        await Task.Delay(2);
        Thread.Sleep(3);
    }

    private static async Task WaitAfterAwaitAsync()
    {
        await Task.Yield();
        Task.Delay(3).GetAwaiter().GetResult();
    }

    private static async Task SleepOnceInTenAsync()
    {
        await Task.Delay(1);
        if (Interlocked.Increment(ref _calls) % 10 == 0)
        {
            Thread.Sleep(5);
        }
    }

    private static bool WaitForSlot()
    {
        using var slots = new SemaphoreSlim(0);
        return slots.Wait(2);
    }

    private static void Pause(int ms)
    {
        using var never = new ManualResetEvent(false);
        never.WaitOne(ms);
    }

    private static void Sweep() => Thread.Sleep(5);

    [DllImport("libc")]
    private static extern int usleep(uint microseconds);

    [DllImport("kernel32")]
    private static extern int SleepEx(uint milliseconds, int alertable);

    private sealed record Tenant(string Name);
}
