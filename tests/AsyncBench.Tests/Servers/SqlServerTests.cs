namespace AsyncBench.Tests.Servers;

[Slow]
public class SqlServerTests : Workspace
{
    [Fact]
    public void The_database_endpoints_run_on_SQL_Server_and_the_password_shows_nowhere()
    {
        var run = Tool(
            "run --endpoint sync --endpoint async -c 2 -n 6 --delay 100ms --out out --sql-server",
            Own(new SqlServer()).ConnectionString);

        AssertExit(0, run);
        Assert.Equal([6, 6], Saved.Phases.Select(phase => phase.Succeeded));
        Assert.All(Saved.Phases, phase => Assert.StartsWith("SQL Server", phase.Server.Database));
        Assert.All(Saved.Phases, phase => AssertAbove(80, phase.Server.AchievedDelayMs));
        AssertNowhere(SqlServer.Password, run);
    }

    [Fact]
    public void An_exhausted_pool_is_reported_as_such()
    {
        Variables["ASYNCBENCH_SQL_SERVER"] = Own(new SqlServer()).ConnectionString + ";Connect Timeout=2";

        var run = Tool("run --endpoint async -c 4 -n 4 --delay 4s --db-pool-size 1").Wait();

        Assert.Contains("The server's reasons: database pool exhausted (3)", run.Prose);
    }

    [Theory]
    [InlineData("Server=127.0.0.1,9;Pasword=hunter2")]
    [InlineData("Server=127.0.0.1,9;UID=me,Password=hunter2")]
    public void A_connection_string_that_cannot_be_read_is_not_echoed(string connection)
    {
        var run = Tool("run --sql-server", connection);

        AssertError(2, run, "cannot read the --sql-server connection string");
        Assert.DoesNotContain("hunter2", run.Output + run.Errors);
    }

    [Fact]
    public void Two_databases_are_refused() =>
        AssertError(2, Tool("run --postgres Host=127.0.0.1 --sql-server Server=127.0.0.1"), "Keep one of them");
}
