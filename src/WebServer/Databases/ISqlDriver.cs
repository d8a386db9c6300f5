using System.Data.Common;
using WebServer.Errors;

namespace WebServer.Databases;

/// <summary>What differs from one real database to another.</summary>
internal interface ISqlDriver
{
    string Product { get; }

    /// <summary>Where the database is, without credentials.</summary>
    string Address { get; }

    /// <summary>Null if the connection string turns pooling off.</summary>
    int? PoolSize { get; }

    /// <summary>Waits for the delay, and gives 100 together with the seconds that the wait really took.</summary>
    string Sql { get; }

    DbConnection CreateConnection();

    /// <summary>Null for a fault that is none of the database's.</summary>
    UnavailableException? Explain(Exception fault);
}
