using System.Data.Common;
using System.Globalization;
using System.Net.Sockets;
using Npgsql;
using WebServer.Errors;

namespace WebServer.Databases;

internal sealed class PostgresDriver : ISqlDriver
{
    private const string Refusal = "Npgsql cannot read the --postgres connection string. "
        + "Write it with semicolons, as \"Host=127.0.0.1;Username=me;Password=...;Database=postgres\".";

    private readonly NpgsqlConnectionStringBuilder _settings;
    private readonly NpgsqlDataSource _source;

    public PostgresDriver(string connectionString, TimeSpan delay, int? poolSize)
    {
        _settings = ConnectionStrings.Read(() => Settings(connectionString, delay, poolSize), Refusal);
        _source = ConnectionStrings.Read(() => NpgsqlDataSource.Create(_settings), Refusal);
        var seconds = delay.TotalSeconds.ToString(CultureInfo.InvariantCulture);
        Sql = "select 100, extract(epoch from clock_timestamp() - statement_timestamp())::float8 "
            + $"from pg_sleep({seconds})";
    }

    public string Product => "PostgreSQL";

    public string Address => $"{_settings.Host}:{_settings.Port}";

    public int? PoolSize => _settings.Pooling ? _settings.MaxPoolSize : null;

    public string Sql { get; }

    public DbConnection CreateConnection() => _source.CreateConnection();

    public UnavailableException? Explain(Exception fault) =>
        fault switch
        {
            PostgresException { SqlState: PostgresErrorCodes.TooManyConnections } =>
                new("PostgreSQL is at max_connections", "raise max_connections, or lower --db-pool-size."),
            NpgsqlException when fault.Message.Contains("pool has been exhausted", StringComparison.Ordinal) =>
                UnavailableException.PoolExhausted(PoolSize, TimeSpan.FromSeconds(_settings.Timeout)),
            TimeoutException or { InnerException: TimeoutException } => new("database timed out", fault.Message),
            PostgresException refusal => new($"PostgreSQL error {refusal.SqlState}", refusal.MessageText),
            NpgsqlException or SocketException => new("database unreachable", fault.Message),
            _ => null,
        };

    private static NpgsqlConnectionStringBuilder Settings(string connectionString, TimeSpan delay, int? poolSize)
    {
        var settings = new NpgsqlConnectionStringBuilder(connectionString);
        ConnectionStrings.RefuseMisplacedPassword(settings);
        settings.MaxPoolSize = poolSize ?? settings.MaxPoolSize;
        settings.CommandTimeout = ConnectionStrings.TimeoutAfter(delay, settings.CommandTimeout);
        return settings;
    }
}
