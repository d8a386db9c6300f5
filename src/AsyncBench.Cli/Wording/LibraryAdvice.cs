using AsyncBench.Core.Results;

namespace AsyncBench.Cli.Wording;

/// <summary>What the makers of a few well-known libraries advise where their calls block.</summary>
internal static class LibraryAdvice
{
    /// <summary>By the start of the name of the assembly that waits. The first match wins.</summary>
    private static readonly (string Library, string Advice)[] Rows =
    [
        // learn.microsoft.com/dotnet/standard/data/sqlite/async
        ("Microsoft.Data.Sqlite",
            "With SQLite even the async methods block, so they would not help. Use write-ahead logging, keep "
                + "transactions short, and let writers take turns by awaiting a SemaphoreSlim."),

        // The API reference of ConsoleLoggerQueueFullMode.
        ("Microsoft.Extensions.Logging.Console",
            "A logging sink blocks: the console's queue is full. Log less, or set "
                + "ConsoleLoggerOptions.QueueFullMode to DropWrite."),

        // The README of serilog/serilog-sinks-async.
        ("Serilog",
            "A logging sink blocks. Log less, or wrap the sink in WriteTo.Async from Serilog.Sinks.Async."),

        // NLog's wiki page on the AsyncWrapper target.
        ("NLog",
            "A logging sink blocks. Log less, or set async=\"true\" on the targets, which drops what does not fit "
                + "its queue."),

        // The maintainer's answer in confluentinc/confluent-kafka-dotnet#487.
        ("Confluent.Kafka",
            "Consume has no async form. Run its loop on a thread of its own, with TaskCreationOptions.LongRunning."),
    ];

    public static string? For(Blocker blocker)
    {
        // Kafka's producer has async methods.
        var isOtherKafkaCall = blocker.Library == "Confluent.Kafka"
            && blocker.LibraryCall?.EndsWith(".Consume", StringComparison.Ordinal) != true;
        if (isOtherKafkaCall || blocker.Library is not { } library)
        {
            return null;
        }

        return Array.Find(Rows, row => library.StartsWith(row.Library, StringComparison.Ordinal)).Advice;
    }
}
