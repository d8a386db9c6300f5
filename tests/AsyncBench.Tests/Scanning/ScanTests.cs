using AsyncBench.Core.Results;

namespace AsyncBench.Tests.Scanning;

[Collection(nameof(Alone))]
[Slow]
public class ScanTests : Workspace
{
    [Fact]
    public void Of_fifty_endpoints_the_ten_that_block_are_found_and_no_other()
    {
        var service = Program("Shop.Api", "--port 0");

        var scan = Tool($"scan {service.Url} --pid {service.Id} --fail-if blocking --out out");

        AssertExit(3, scan);
        var endpoints = Saved.Diagnosis.Endpoints;
        Assert.Equal((50, 46), (endpoints.Count, endpoints.Count(endpoint => endpoint.Reached)));
        Assert.All(
            endpoints, each => Assert.Equal((each.Path, each.Path.Contains("/blocks/")), (each.Path, each.Blocks)));
        Assert.Equal(["Shop.Api.ScanEndpoints.Sweep"], Saved.Diagnosis.Background.Select(blocker => blocker.Method));
        Assert.Contains("2 not reached: HTTP 404 (1) and HTTP 401 (1). 2 skipped: not in --methods (2).", scan.Prose);
        Assert.Matches(
            @"(?m)^\S.*ScanEndpoints\.cs\(\d+\): warning AB0001: Shop\.Api\.ScanEndpoints\.Pause ", scan.Output);
        Assert.StartsWith($"asyncbench diagnose {service.Url}/v2/blocks/", Saved.Diagnosis.ProofCommand);
        Assert.Contains("| GET /v2/blocks/wait/{id} | 200 |", ReadOut("summary.md"));
        Assert.Contains("<td>GET /v2/blocks/sleep</td>", ReadOut("report.html"));
        Assert.False(service.HasExited);
    }

    [Fact]
    public void A_http_file_logs_in_and_an_allow_file_leaves_only_new_blockers()
    {
        var port = ScriptedServer.FreePort();
        Write("shop.http", $$$"""
            @host = http://127.0.0.1:{{{port}}}
            # @name login
            POST {{host}}/v2/login
            ###
            GET {{host}}/v2/private
            Authorization: Bearer {{login.response.body.$.token}}
            ###
            GET {{host}}/v2/blocks/wait/1
            ###
            GET {{host}}/v2/blocks/semaphore
            ###
            DELETE {{host}}/v2/everything
            """);
        Write("known.txt", "Shop.Api.ScanEndpoints.WaitForSlot -> SemaphoreSlim.Wait\nShop.Gone -> Task.Wait\n");

        var scan = Tool(
            "scan shop.http --fail-if blocking --allow-file known.txt --out out --",
            Child.Command("Shop.Api", "--port", $"{port}"));

        AssertExit(3, scan);
        Assert.Equal(4, Saved.Diagnosis.Endpoints.Count(endpoint => endpoint.Reached));
        Assert.Equal(
            ["Task.Wait"], Saved.Diagnosis.Blockers.Where(each => !each.Allowed).Select(each => each.BlockedIn));
        Assert.Equal(["Shop.Gone -> Task.Wait"], Saved.Diagnosis.UnusedAllowEntries);
        Assert.Contains("MapBlocking (lambda) -> Task.Wait on GET /v2/blocks/wait/1\n", ReadOut("allow.txt"));
        AssertNowhere("t0ken-of-ann", scan);
    }

    [Theory]
    [InlineData("/v2/blocks/wait-after-await", 3, "Shop.Api.ScanEndpoints.WaitAfterAwaitAsync")]
    [InlineData("/v2/delay-4/1", 0, null)]
    [InlineData("/v2/missing", 1, null)]
    public void A_command_is_watched_until_it_ends(string path, int exitCode, string blocker)
    {
        var scan =
            Tool("scan --fail-if blocking --out out --", Child.Command("Shop.Api", "--port", "0", "--visit", path));

        AssertExit(exitCode, scan);
        Assert.Contains("Shop is listening", scan.Output);
        Assert.Equal(blocker, Saved.Diagnosis.Blockers.SingleOrDefault()?.Method);
    }

    [Fact]
    public void A_scan_of_another_process_than_the_one_behind_the_URL_proves_nothing()
    {
        var service = Program("Shop.Api", "--port 0");
        var other = DbServer();
        other.WaitFor("listening");
        Write("one.http", $"GET {service.Url}/v2/blocks/sleep");

        AssertExit(3, Tool($"scan one.http --pid {other.Id} --fail-if blocking --out out"));

        Assert.Equal(VerdictReason.WrongProcess, Saved.Diagnosis.Facts.Reason);
    }
}
