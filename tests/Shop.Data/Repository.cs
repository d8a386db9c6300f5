namespace Shop.Data;

/// <summary>A second project of the service, with generic code.</summary>
public sealed class Repository<TEntity>(TimeSpan delay)
    where TEntity : new()
{
    public TEntity Find<TKey>(TKey key) => FindAsync(key).GetAwaiter().GetResult();

    public async Task<TEntity> FindAsync<TKey>(TKey key)
    {
        ArgumentNullException.ThrowIfNull(key);
        await Task.Delay(delay);
        return new TEntity();
    }
}
