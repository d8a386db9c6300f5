using System.Net;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using Shop.Api;
using StackExchange.Redis;

var builder = WebApplication.CreateBuilder(args);
if (builder.Configuration.GetValue<bool>("crash"))
{
    StartupCrash.Throw();
}

builder.Logging.ClearProviders();
builder.WebHost.ConfigureKestrel(kestrel =>
    kestrel.Listen(IPAddress.Loopback, builder.Configuration.GetValue<int>("port"), listen =>
    {
        if (builder.Configuration.GetValue<bool>("tls"))
        {
            var request = new CertificateRequest(
                "CN=localhost",
                ECDsa.Create(ECCurve.NamedCurves.nistP256),
                HashAlgorithmName.SHA256);
            var certificate = request.CreateSelfSigned(DateTimeOffset.Now.AddDays(-1), DateTimeOffset.Now.AddDays(1));
            listen.UseHttps(
                X509CertificateLoader.LoadPkcs12(certificate.Export(X509ContentType.Pkcs12), password: null));
        }
    }));
builder.Services.AddControllers();
builder.Services.AddSingleton<Catalog>();
builder.Services.AddScanServices();
var redis = builder.Configuration["redis"] is { } address ? await ConnectionMultiplexer.ConnectAsync(address) : null;
builder.Services.AddSingleton(_ => redis ?? throw new InvalidOperationException("Start with --redis HOST:PORT."));

var app = builder.Build();
var requests = 0L;
app.Use(
    (context, next) =>
    {
        Interlocked.Increment(ref requests);
        return next(context);
    });
app.UseMiddleware<AuditMiddleware>();
app.MapControllers();
app.MapGet("/count", () => Interlocked.Read(ref requests) - 1);
app.MapBlockers();
app.MapDecoys();
app.MapScanEndpoints();
Decoys.StartSleepers();

await app.StartAsync();
Console.WriteLine($"Shop is listening on {app.Urls.Single()}");

// A program that ends by itself: it sends itself one request.
if (builder.Configuration["visit"] is { } path)
{
    using var client = new HttpClient();
    using var reply = await client.GetAsync(app.Urls.Single() + path);
    Environment.Exit(reply.IsSuccessStatusCode ? 0 : 7);
}

// As in many services, Main has gone on to a pool thread by now, and holds it for good.
await Task.Yield();
app.WaitForShutdown();
