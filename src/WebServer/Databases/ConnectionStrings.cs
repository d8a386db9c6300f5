using System.Data.Common;
using AsyncBench.Common;

namespace WebServer.Databases;

/// <summary>Reads connection strings so that no message can hold their password.</summary>
internal static class ConnectionStrings
{
    /// <param name="refusal">Said instead of the driver's own message, which may quote the password.</param>
    public static T Read<T>(Func<T> read, string refusal)
    {
        try
        {
            return read();
        }
        catch (Exception fault)
            when (fault is ArgumentException or FormatException or KeyNotFoundException or OverflowException)
        {
            throw UserException.BadInput(refusal);
        }
    }

    /// <summary>
    /// In "User=u,Password=p" the password is part of the user's name, which the database would log and send back.
    /// </summary>
    public static void RefuseMisplacedPassword(DbConnectionStringBuilder settings)
    {
        var otherValues = settings.Keys
            .Cast<string>()
            .Where(key => !key.Contains("Password", StringComparison.Ordinal))
            .Select(key => $"{settings[key]}");
        if (otherValues.Any(value => Secrets.Mask(value) != value))
        {
            throw new FormatException("A password is inside another setting.");
        }
    }

    /// <summary>A command's timeout in seconds, counted from the end of the delay. Zero stands for none.</summary>
    public static int TimeoutAfter(TimeSpan delay, int timeout) => timeout == 0 ? 0 : timeout + (int)delay.TotalSeconds;
}
