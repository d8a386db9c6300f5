using AsyncBench.Core.Load.Http;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Tests.Load;

/// <summary>Runs one phase in this process, against a scripted server.</summary>
internal static class Engine
{
    public static PhaseResult Run(ScriptedServer server, Phase phase, string method = "GET")
    {
        var request = new Request(new RequestSettings { Url = server.Url, Method = method });
        var runner = new PhaseRunner(
            phase,
            repeat: 1,
            new Target { Load = (request, server.Address) },
            RunPlan.DefaultInterval,
            _ => { }
        );
        using var deadline = new CancellationTokenSource(TimeSpan.FromMinutes(1));
        runner.Run(deadline.Token);

        var result = runner.Snapshot();
        Assert.Equal(result.Succeeded, result.Samples.Sum(sample => sample.Succeeded));
        Assert.Equal(result.Succeeded + result.OutOfTime, result.Histogram.Counts.Sum());
        return result;
    }

    public static ScriptedServer Slow(TimeSpan delay) =>
        new(async peer =>
        {
            while (await peer.ReadRequestAsync() is not null)
            {
                await peer.WaitAsync(delay);
                await peer.SendAsync(ScriptedServer.Ok);
            }
        });

    public static TimeSpan Ms(double milliseconds) => TimeSpan.FromMilliseconds(milliseconds);
}
