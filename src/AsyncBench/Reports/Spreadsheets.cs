using System.Globalization;
using AsyncBench.Core.Output;
using AsyncBench.Core.Results;
using CsvHelper;
using CsvHelper.Configuration;

namespace AsyncBench.Reports;

/// <summary>samples.csv and summary.csv. A value that was not measured is an empty cell.</summary>
internal static class Spreadsheets
{
    public static string Samples(RunResults results) =>
        Write(
            results.Phases.SelectMany(phase => phase.Samples.Select(sample => (Phase: phase, Sample: sample))),
            ("phase", row => row.Phase.Name),
            ("repeat", row => row.Phase.Repeat),
            ("seconds", row => row.Sample.Seconds),
            ("lengthSeconds", row => row.Sample.LengthSeconds),
            ("requestsPerSecond", row => row.Sample.RequestsPerSecond),
            ("succeeded", row => row.Sample.Succeeded),
            ("errors", row => row.Sample.Errors),
            ("inFlight", row => row.Sample.InFlight),
            ("p50Ms", row => row.Sample.P50Ms),
            ("p99Ms", row => row.Sample.P99Ms),
            ("maxMs", row => row.Sample.MaxMs),
            ("threads", row => row.Sample.Threads),
            ("busyThreads", row => row.Sample.BusyThreads),
            ("queueLength", row => row.Sample.QueueLength),
            ("cpuCores", row => row.Sample.CpuCores),
            ("memoryMb", row => row.Sample.MemoryMb),
            ("lockContentions", row => row.Sample.LockContentions),
            ("gcPauseMs", row => row.Sample.GcPauseMs),
            ("machineCpu", row => row.Sample.MachineCpu)
        );

    /// <summary>
    /// JMeter's Summary Report: failed requests count everywhere, times are cut to whole milliseconds, and a KB is
    /// 1,024 bytes.
    /// </summary>
    public static string JMeterSummary(RunResults results)
    {
        var phases = results.Phases.Where(phase => phase.Due > 0).ToList();
        var rows = phases.ConvertAll(phase => new Totals(
            results.Repeats > 1 ? $"{phase.Name} (repeat {phase.Repeat})" : phase.Name,
            [phase]
        ));
        return Write(
            phases.Count == 0 ? rows : [.. rows, new Totals("TOTAL", phases)],
            ("Label", row => row.Label),
            ("# Samples", row => row.Count),
            ("Average", row => (long?)row.MeanMs),
            ("Min", row => (long?)row.Phases.Min(phase => phase.AllRequests.MinMs)),
            ("Max", row => (long?)row.Phases.Max(phase => phase.AllRequests.MaxMs)),
            ("Std. Dev.", row => Fixed(row.DeviationMs, "0.00")),
            ("Error %", row =>
                Fixed((double)row.Phases.Sum(phase => phase.Failed + phase.Unfinished) / row.Count, "0.000%")
            ),
            ("Throughput", row => Fixed(row.Count / row.Seconds, "0.00000")),
            ("Received KB/sec", row => Fixed(row.BytesReceived / 1024.0 / row.Seconds, "0.00")),
            ("Sent KB/sec", row =>
                Fixed(row.Phases.Sum(phase => phase.AllRequests.BytesSent) / 1024.0 / row.Seconds, "0.00")
            ),
            ("Avg. Bytes", row => Fixed((double)row.BytesReceived / row.Count, "0.0"))
        );
    }

    private static string Fixed(double value, string format) =>
        double.IsFinite(value) ? value.ToString(format, CultureInfo.InvariantCulture) : "";

    private static string Write<T>(IEnumerable<T> rows, params (string Header, Func<T, object?> Cell)[] columns)
    {
        // A cell that starts like a formula gets an apostrophe in front. A semicolon is quoted too: some locales split
        // at it.
        using var text = new StringWriter();
        using var csv = new CsvWriter(
            text,
            new CsvConfiguration(CultureInfo.InvariantCulture)
            {
                InjectionOptions = InjectionOptions.Escape,
                ShouldQuote = field => ConfigurationFunctions.ShouldQuote(field) || field.Field?.Contains(';') == true,
            }
        );
        foreach (
            var cells in rows.Select(row => columns.Select(column => column.Cell(row)))
                .Prepend(columns.Select(column => (object?)column.Header))
        )
        {
            foreach (var cell in cells)
            {
                csv.WriteField(
                    cell is string words
                        ? PlainText.Safe(words).TrimStart()
                        : Convert.ToString(cell, CultureInfo.InvariantCulture)
                );
            }

            csv.NextRecord();
        }

        csv.Flush();
        return text.ToString();
    }

    private sealed record Totals(string Label, List<PhaseResult> Phases)
    {
        public long Count => Phases.Sum(phase => phase.Due);

        public long BytesReceived => Phases.Sum(phase => phase.AllRequests.BytesReceived);

        public double MeanMs => Mean(traffic => traffic.MeanMs);

        public double DeviationMs =>
            Math.Sqrt(
                Math.Max(
                    0,
                    Mean(traffic => (traffic.DeviationMs * traffic.DeviationMs) + (traffic.MeanMs * traffic.MeanMs))
                        - (MeanMs * MeanMs)
                )
            );

        /// <summary>
        /// From the start of the first request to the end of the last, with the pauses between phases.
        /// </summary>
        public double Seconds =>
            Phases.Min(phase => phase.StartedAt) is var start
                ? Phases.Max(phase => (phase.StartedAt - start).TotalSeconds + phase.AllRequests.Seconds)
                : 0;

        private double Mean(Func<Traffic, double?> read) =>
            Phases.Sum(phase => phase.Due * read(phase.AllRequests).GetValueOrDefault()) / Count;
    }
}
