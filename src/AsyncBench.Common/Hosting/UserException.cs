namespace AsyncBench.Common.Hosting;

/// <summary>
/// A fault that the user can act on. Its message is all that they see: what, which value, and how to fix it.
/// </summary>
public sealed class UserException(ExitCode exitCode, string message) : Exception(message)
{
    public ExitCode ExitCode { get; } = exitCode;

    public static UserException BadInput(string message) => new(ExitCode.BadInput, message);

    public static UserException CouldNotMeasure(string message) => new(ExitCode.CouldNotMeasure, message);
}
