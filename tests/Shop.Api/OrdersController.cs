using Microsoft.AspNetCore.Mvc;
using Shop.Data;

namespace Shop.Api;

[ApiController]
[Route("orders")]
public sealed class OrdersController : ControllerBase
{
    private static readonly Repository<List<string>> Orders = new(Blockers.Delay);

    [HttpGet("result")]
    public int Load() => Orders.FindAsync(1).Result.Count;

    [HttpGet("half-async")]
    public async Task<int> LoadAfterAwaitAsync()
    {
        await Task.Yield();
        Task.Delay(Blockers.Delay).Wait();
        return 0;
    }

    [HttpGet("generic")]
    public int Search() => Orders.Find("key").Count;

    [HttpGet("singleton")]
    public async Task<int> PriceAsync([FromServices] Catalog catalog) =>
        catalog.Size + (await Orders.FindAsync(1)).Count;

    [HttpGet("async")]
    public async Task<int> LoadAsync() => (await Orders.FindAsync(1)).Count;
}

/// <summary>A singleton that is slow to construct, so that only the first requests block.</summary>
public sealed class Catalog
{
    public Catalog() => Thread.Sleep(2500);

    public int Size => 0;
}

internal sealed class AuditMiddleware(RequestDelegate next)
{
    public async Task InvokeAsync(HttpContext context)
    {
        if (context.Request.Path == "/middleware")
        {
            using var never = new ManualResetEventSlim();
            never.Wait(Blockers.Delay);
            return;
        }

        await next(context);
    }
}
