using System.Data.Common;
using AsyncBench.Common;
using Microsoft.Data.SqlClient;
using WebServer.Errors;

namespace WebServer.Databases;

internal sealed class SqlServerDriver : ISqlDriver
{
    private const string Refusal = "SqlClient cannot read the --sql-server connection string. "
        + "Write it with semicolons, as \"Server=127.0.0.1;User ID=me;Password=...\".";

    private const int TimeoutError = -2;

    /// <summary>Errors of this severity and above end the connection. Those below are the server's answers.</summary>
    private const int FatalClass = 20;

    private readonly SqlConnectionStringBuilder _settings;
    private readonly string _connectionString;

    public SqlServerDriver(string connectionString, TimeSpan delay, int? poolSize)
    {
        if (delay.Days > 0)
        {
            throw UserException.BadInput("SQL Server can wait for less than a day. Lower --delay.");
        }

        _settings = ConnectionStrings.Read(() => Settings(connectionString, delay, poolSize), Refusal);
        _connectionString = _settings.ConnectionString;
        ConnectionStrings.Read(CreateConnection, Refusal).Dispose();
        Sql = $"""
            declare @start datetime2 = sysutcdatetime();
            waitfor delay '{delay:hh\:mm\:ss\.fff}';
            select 100, datediff_big(microsecond, @start, sysutcdatetime()) / 1e6;
            """;
    }

    public string Product => "SQL Server";

    public string Address => _settings.DataSource;

    public int? PoolSize => _settings.Pooling ? _settings.MaxPoolSize : null;

    public string Sql { get; }

    public DbConnection CreateConnection() => new SqlConnection(_connectionString);

    public UnavailableException? Explain(Exception fault) =>
        fault switch
        {
            InvalidOperationException when fault.Message.Contains("max pool size", StringComparison.Ordinal) =>
                UnavailableException.PoolExhausted(PoolSize, TimeSpan.FromSeconds(_settings.ConnectTimeout)),
            SqlException { Number: TimeoutError } => new("database timed out", fault.Message),
            SqlException { Class: < FatalClass } refusal => new($"SQL Server error {refusal.Number}", refusal.Message),
            SqlException => new("database unreachable", fault.Message),
            _ => null,
        };

    private static SqlConnectionStringBuilder Settings(string connectionString, TimeSpan delay, int? poolSize)
    {
        var settings = new SqlConnectionStringBuilder(connectionString);
        ConnectionStrings.RefuseMisplacedPassword(settings);
        settings.MaxPoolSize = poolSize ?? settings.MaxPoolSize;
        settings.CommandTimeout = ConnectionStrings.TimeoutAfter(delay, settings.CommandTimeout);
        return settings;
    }
}
