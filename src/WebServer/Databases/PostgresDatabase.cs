using AsyncBench.Common.Hosting;
using AsyncBench.Common.Probing;
using AsyncBench.Common.Timing;
using Dapper;
using Npgsql;

namespace WebServer.Databases;

/// <summary>A real database, used as applications use it: through Npgsql's pool and Dapper.</summary>
internal sealed class PostgresDatabase : IDatabase, IDisposable
{
    private const string Sql = """
        select 100, extract(epoch from clock_timestamp() - statement_timestamp())::float8 from pg_sleep(@seconds)
        """;

    private readonly NpgsqlConnectionStringBuilder _settings;
    private readonly NpgsqlDataSource _source;
    private readonly TimeSpan _delay;
    private readonly TimeCounter _achieved = new();
    private readonly TimeCounter _roundTrips = new();
    private readonly TimeCounter _poolWaits = new();
    private volatile string? _problem = "not reached yet.";

    public PostgresDatabase(string connectionString, TimeSpan delay, int? poolSize)
    {
        _delay = delay;
        try
        {
            _settings = new NpgsqlConnectionStringBuilder(connectionString);
            _settings.MaxPoolSize = poolSize ?? _settings.MaxPoolSize;
            _settings.CommandTimeout += _settings.CommandTimeout > 0 ? (int)delay.TotalSeconds : 0;
            _source = NpgsqlDataSource.Create(_settings);
        }
        catch (Exception fault) when (fault is ArgumentException or FormatException or KeyNotFoundException)
        {
            // The fault's own message may quote the password.
            throw UserException.BadInput(
                "Npgsql cannot read the --postgres connection string. "
                    + "Write it as \"Host=127.0.0.1;Username=me;Password=...;Database=postgres\"."
            );
        }
    }

    public int Query()
    {
        try
        {
            var asked = Clock.Now;
            using var connection = _source.OpenConnection();
            var sent = Clock.Now;
            return Record(
                asked,
                sent,
                connection.QuerySingle<(int, double)>(Sql, new { seconds = _delay.TotalSeconds })
            );
        }
        catch (Exception fault)
            when (fault is NpgsqlException or TimeoutException or System.Net.Sockets.SocketException)
        {
            throw Failure(fault);
        }
    }

    public async Task<int> QueryAsync()
    {
        try
        {
            var asked = Clock.Now;
            await using var connection = await _source.OpenConnectionAsync();
            var sent = Clock.Now;
            return Record(
                asked,
                sent,
                await connection.QuerySingleAsync<(int, double)>(Sql, new { seconds = _delay.TotalSeconds })
            );
        }
        catch (Exception fault)
            when (fault is NpgsqlException or TimeoutException or System.Net.Sockets.SocketException)
        {
            throw Failure(fault);
        }
    }

    /// <summary>Stops asking after the first success: later checks would take connections from the load.</summary>
    public void Check()
    {
        try
        {
            if (_problem is not null)
            {
                _source.OpenConnection().Dispose();
                _problem = null;
            }
        }
        catch (Exception fault)
        {
            _problem = Failure(fault).Message;
        }
    }

    public DatabaseReading Read() =>
        new(
            $"PostgreSQL at {_settings.Host}:{_settings.Port}",
            _problem,
            _delay.TotalMilliseconds,
            _settings.Pooling ? _settings.MaxPoolSize : null,
            _achieved.Total,
            _roundTrips.Total,
            _poolWaits.Total
        );

    public void Dispose() => _source.Dispose();

    private int Record(TimeSpan asked, TimeSpan sent, (int Result, double Seconds) row)
    {
        _poolWaits.Add(sent - asked);
        _roundTrips.Add(Clock.Now - sent);
        _achieved.Add(TimeSpan.FromSeconds(row.Seconds));
        return row.Result;
    }

    private UnavailableException Failure(Exception fault) =>
        fault switch
        {
            PostgresException { SqlState: PostgresErrorCodes.TooManyConnections } => new(
                "PostgreSQL is at max_connections",
                "raise max_connections, or lower --db-pool-size."
            ),
            NpgsqlException { InnerException: TimeoutException }
                when fault.Message.Contains("pool has been exhausted", StringComparison.Ordinal) => new(
                "database pool exhausted",
                $"all {_settings.MaxPoolSize} connections stayed busy for {_settings.Timeout}s. Raise --db-pool-size."
            ),
            TimeoutException or { InnerException: TimeoutException } => new("database timed out", fault.Message),
            PostgresException refusal => new($"PostgreSQL error {refusal.SqlState}", refusal.MessageText),
            _ => new("database unreachable", fault.Message),
        };
}
