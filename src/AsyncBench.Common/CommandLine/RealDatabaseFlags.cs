using System.CommandLine;

namespace AsyncBench.Common.CommandLine;

/// <summary>The connection string of one real database, or of none.</summary>
public sealed record RealDatabase(string? Postgres, string? SqlServer)
{
    public static RealDatabase None { get; } = new(Postgres: null, SqlServer: null);
}

/// <summary>The flags and variables that put a real database in the mock's place.</summary>
public sealed class RealDatabaseFlags
{
    private readonly Option<string?> _postgres = Flag.Text(
        "--postgres CONNECTION",
        $"Query PostgreSQL instead of the mock. Also read from {ServerDefaults.PostgresVariable}.");
    private readonly Option<string?> _sqlServer = Flag.Text(
        "--sql-server CONNECTION",
        $"Query SQL Server instead of the mock. Also read from {ServerDefaults.SqlServerVariable}.");

    public IReadOnlyList<Option> Options => [_postgres, _sqlServer];

    /// <summary>The environment chooses the database only where no flag does.</summary>
    public RealDatabase Read(ParseResult parsed, bool isChosenByOtherFlag = false)
    {
        if (isChosenByOtherFlag || Options.Any(parsed.IsGiven))
        {
            return Choose(parsed.GetValue(_postgres), parsed.GetValue(_sqlServer), "--postgres and --sql-server");
        }

        return Choose(
            Environment.GetEnvironmentVariable(ServerDefaults.PostgresVariable),
            Environment.GetEnvironmentVariable(ServerDefaults.SqlServerVariable),
            $"{ServerDefaults.PostgresVariable} and {ServerDefaults.SqlServerVariable}");
    }

    private static RealDatabase Choose(string? postgres, string? sqlServer, string sources)
    {
        var chosen = new RealDatabase(postgres == "" ? null : postgres, sqlServer == "" ? null : sqlServer);
        if (chosen is { Postgres: not null, SqlServer: not null })
        {
            throw UserException.BadInput($"{sources} each name a database. Keep one of them.");
        }

        return chosen;
    }
}
