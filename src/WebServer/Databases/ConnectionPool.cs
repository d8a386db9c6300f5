using System.Collections.Concurrent;
using System.Net;
using AsyncBench.Common.Timing;

namespace WebServer.Databases;

/// <summary>
/// Rents connections, takes them back, and drops the broken ones. Blocking and async connections are kept apart:
/// on Unix one async call makes a socket non-blocking for good, and its later blocking reads are only emulated.
/// </summary>
/// <param name="size">The most connections; null for no limit.</param>
internal sealed class ConnectionPool(IPEndPoint address, int? size) : IDisposable
{
    /// <summary>As long as Npgsql and SqlClient wait.</summary>
    private static readonly TimeSpan Patience = TimeSpan.FromSeconds(15);

    /// <summary>Longer than the pauses of the classic schedule, so that its phases open no connections anew.</summary>
    private static readonly TimeSpan IdleLifetime = TimeSpan.FromMinutes(1);

    private readonly SemaphoreSlim _free = new(size ?? int.MaxValue);
    private readonly IdleConnections _idleBlocking = new();
    private readonly IdleConnections _idleAsync = new();
    private readonly ConcurrentDictionary<Connection, IdleConnections> _homes = new();

    public int? Size => size;

    // Blocks on purpose while the pool is empty, as a real driver's Open does.
    public Connection Rent() => _free.Wait(Patience) ? Take(_idleBlocking, _idleAsync) : throw Exhausted();

    public async ValueTask<Connection> RentAsync() =>
        await _free.WaitAsync(Patience) ? Take(_idleAsync, _idleBlocking) : throw Exhausted();

    public void Return(Connection connection)
    {
        if (connection.IsIdle)
        {
            _homes[connection].Push(connection);
        }
        else
        {
            Drop(connection);
        }

        _free.Release();
    }

    /// <summary>Aborts the calls that are overdue, and closes the connections that are no longer needed.</summary>
    public void Sweep(TimeSpan deadline)
    {
        _idleBlocking.TakeOlderThan(Clock.Now - IdleLifetime).ForEach(Drop);
        _idleAsync.TakeOlderThan(Clock.Now - IdleLifetime).ForEach(Drop);
        foreach (var (connection, _) in _homes)
        {
            connection.AbortIfOverdue(deadline);
        }
    }

    public void Dispose()
    {
        _homes.Keys.ToList().ForEach(Drop);
        _free.Dispose();
    }

    private Connection Take(IdleConnections idle, IdleConnections otherKind)
    {
        while (idle.TryPop(out var pooled))
        {
            if (pooled.IsSilent())
            {
                return pooled;
            }

            Drop(pooled);
        }

        if (size is not null && _homes.Count >= size && otherKind.TryPop(out var surplus))
        {
            Drop(surplus);
        }

        var connection = new Connection(address);
        _homes[connection] = idle;
        return connection;
    }

    private void Drop(Connection connection)
    {
        _homes.TryRemove(connection, out _);
        connection.Dispose();
    }

    private UnavailableException Exhausted() =>
        new(
            "database pool exhausted",
            $"all {size} connections stayed busy for {Duration.Format(Patience)}. Raise --db-pool-size."
        );
}
