namespace AsyncBench.Common;

/// <summary>What the servers and the clients that start or call them must agree on.</summary>
public static class ServerDefaults
{
    public const int DbPort = 9000;
    public const int WebPort = 5000;
    public const string WebUrl = "http://127.0.0.1:5000";
    public const string PostgresVariable = "ASYNCBENCH_POSTGRES";
    public const string SqlServerVariable = "ASYNCBENCH_SQL_SERVER";

    /// <summary>The most threads that the runtime lets a pool have.</summary>
    public const int MaxThreads = short.MaxValue;

    public static readonly TimeSpan Delay = TimeSpan.FromMilliseconds(10);
    public static readonly Bounds MinThreads = new(1, MaxThreads);
    public static readonly Bounds DbPoolSizes = new(1, 100_000);
}
