using AsyncBench.Common;
using AsyncBench.Common.Probing;
using AsyncBench.Common.Timing;
using Dapper;

namespace WebServer.Databases;

/// <summary>A real database, used as applications use it: through its driver's pool and Dapper.</summary>
internal sealed class SqlDatabase(ISqlDriver driver, TimeSpan delay) : IDatabase
{
    private readonly TimeCounter _achieved = new();
    private readonly QueryTimes _times = new();
    private volatile string? _problem = "no answer yet. Check its address, and that it runs.";

    public int Query()
    {
        try
        {
            var asked = Clock.Now;
            using var connection = driver.CreateConnection();
            connection.Open();
            var sent = Clock.Now;

            // Blocks on purpose, in the driver's read of the socket.
            var row = connection.QuerySingle<(int, double)>(driver.Sql);
            return Record(asked, sent, row);
        }
        catch (Exception fault) when (driver.Explain(fault) is { } unavailable)
        {
            throw unavailable;
        }
    }

    public async Task<int> QueryAsync()
    {
        try
        {
            var asked = Clock.Now;
            await using var connection = driver.CreateConnection();
            await connection.OpenAsync();
            var sent = Clock.Now;

            // Gives the thread back to the pool until the row is there.
            var row = await connection.QuerySingleAsync<(int, double)>(driver.Sql);
            return Record(asked, sent, row);
        }
        catch (Exception fault) when (driver.Explain(fault) is { } unavailable)
        {
            throw unavailable;
        }
    }

    /// <summary>Stops asking after the first success: later checks would take connections from the load.</summary>
    public void Check()
    {
        if (_problem is null)
        {
            return;
        }

        try
        {
            using var connection = driver.CreateConnection();
            connection.Open();
            _problem = null;
        }
        catch (Exception fault)
        {
            // Opening also reads certificate and password files, and whatever goes wrong there is the user's to see.
            _problem = Secrets.Mask((driver.Explain(fault) ?? fault).Message);
        }
    }

    public DatabaseReading Read() =>
        new(
            $"{driver.Product} at {driver.Address}",
            _problem,
            delay.TotalMilliseconds,
            driver.PoolSize,
            _achieved.Total,
            _times.RoundTrips,
            _times.PoolWaits)
        {
            Product = driver.Product,
        };

    private int Record(TimeSpan asked, TimeSpan sent, (int Result, double Seconds) row)
    {
        _times.Add(asked, sent, answered: Clock.Now);
        _achieved.Add(TimeSpan.FromSeconds(row.Seconds));
        return row.Result;
    }
}
