using System.CommandLine;
using System.Net;
using AsyncBench.Common;
using AsyncBench.Common.CommandLine;
using AsyncBench.Common.Net;

namespace WebServer.Databases;

/// <summary>The flags that choose the database.</summary>
internal sealed class DatabaseFlags
{
    private static readonly IPEndPoint DefaultAddress = new(IPAddress.Loopback, ServerDefaults.DbPort);

    private readonly Option<IPEndPoint> _db =
        Flag.Of("--db HOST:PORT", "Where DbServer listens.", Network.ParseHostAndPort, $"{DefaultAddress}");
    private readonly Option<bool> _noDb =
        Flag.Switch("--no-db", "Connect to no database, as a downstream server needs none.");
    private readonly Option<int?> _poolSize = Flag.Count(
        "--db-pool-size N",
        "The most database connections.",
        ServerDefaults.DbPoolSizes,
        "no limit; on a real database, its driver's 100");
    private readonly RealDatabaseFlags _real = new();

    public IReadOnlyList<Option> Options => [_db, _noDb, _poolSize, .. _real.Options];

    public IDatabase Open(ParseResult parsed, TimeSpan delay)
    {
        var poolSize = parsed.GetValue(_poolSize);
        var real = _real.Read(parsed, isChosenByOtherFlag: parsed.GetValue(_noDb) || parsed.IsGiven(_db));
        if (real.Postgres is { } postgres)
        {
            return new SqlDatabase(new PostgresDriver(postgres, delay, poolSize), delay);
        }

        if (real.SqlServer is { } sqlServer)
        {
            return new SqlDatabase(new SqlServerDriver(sqlServer, delay, poolSize), delay);
        }

        if (parsed.GetValue(_noDb))
        {
            return new NoDatabase();
        }

        return new MockDatabase(parsed.GetValue(_db) ?? DefaultAddress, poolSize);
    }
}
