using AsyncBench.Common.Timing;
using WebServer.Databases;

namespace WebServer;

/// <summary>The lesson: the same work, done with each way of waiting.</summary>
internal static class Endpoints
{
    public static void MapWaysOfWaiting(
        this IEndpointRouteBuilder app,
        IDatabase database,
        Downstream downstream,
        TimerWaits timer)
    {
        // Blocks on purpose: the pool thread sits in a socket read until the database answers.
        app.MapGet("/sync", () => Result(database.Query()));

        // Gives the thread back to the pool until the answer is there.
        app.MapGet("/async", async () => Result(await database.QueryAsync()));

        // Blocks on purpose, and needs a second pool thread to finish the call that it waits for.
        app.MapGet("/result", () => Result(database.QueryAsync().Result));

        // Blocks on purpose: Task.Run only moves the wait to another thread of the same pool.
        app.MapGet("/task-run", async () => Result(await Task.Run(database.Query)));

        // Blocks on purpose, with no I/O at all.
        app.MapGet("/sleep", () =>
        {
            var began = Clock.Now;
            Thread.Sleep(timer.Delay);
            timer.Add(began);
            return Result(100);
        });
        app.MapGet("/delay", async () =>
        {
            var began = Clock.Now;
            await Task.Delay(timer.Delay);
            timer.Add(began);
            return Result(100);
        });

        // Blocks on purpose, on a call to another web server.
        app.MapGet("/http-result", () => downstream.GetAsync().Result);
        app.MapGet("/http-async", async () => await downstream.GetAsync());
    }

    /// <summary>
    /// These too wait for a pool thread, like everything that Kestrel serves. That is why the probe has its own.
    /// </summary>
    public static void MapStatus(this IEndpointRouteBuilder app, int probePort)
    {
        app.MapGet("/thread", () => $"{ThreadPool.ThreadCount}");
        app.MapGet("/ping", () => "ok");
        app.MapGet("/probe", () => $"{probePort}");
    }

    private static string Result(int value) => $"Result: {value}";
}
