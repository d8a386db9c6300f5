using AsyncBench.Core.Results;

namespace AsyncBench.Cli.Wording;

internal static class DoubtText
{
    public static string Describe(Doubt doubt) =>
        doubt.Kind switch
        {
            DoubtKind.ConnectionCap =>
                $"All {Text.Count(doubt.Limit)} connections were in use, so {Text.Count(doubt.Value ?? 0, "request")} "
                    + "waited in the client. Their latency includes that wait; -c raises the cap.",
            DoubtKind.ClientLate =>
                $"The client ran late: 1% of its requests began {Text.Ms(doubt.Value)} or more after their time.",
            DoubtKind.ClientPaused => $"The client ran late: it stood still for {Text.Ms(doubt.Value)}.",
            DoubtKind.WorkersRested =>
                $"Connects kept failing, so workers rested {Text.Count(doubt.Value ?? 0, "time")} for "
                    + $"{Text.Ms(doubt.Limit)}. The load was lower meanwhile, and the share of errors is too low.",
            DoubtKind.ClientCpuFull =>
                $"This machine's CPU was full for {Text.Seconds(doubt.Value)}, which limits throughput by itself.",
            DoubtKind.ServerCpuFull =>
                $"The CPU of the server's machine was full for {Text.Seconds(doubt.Value)}, "
                    + "which limits throughput by itself.",
            DoubtKind.CpuQuotaUsedUp =>
                $"The client's CPU quota of {Text.Number(doubt.Limit)} cores was used up "
                    + $"{Text.Percent(doubt.Value)} of the time.",
            DoubtKind.DelayOff =>
                $"The database took {Text.Ms(doubt.Value)} instead of {Text.Ms(doubt.Limit)}, "
                    + "so the ideal was out of reach.",
            DoubtKind.TimerOff =>
                $"The wait took {Text.Ms(doubt.Value)} instead of {Text.Ms(doubt.Limit)}, which the ideal assumes. "
                    + "Thread.Sleep and Task.Delay follow the system's clock, and are late on a busy server.",
            DoubtKind.WarmPool =>
                $"The pool had already grown to {Text.Count(doubt.Value)} threads before this phase, "
                    + "so this is no cold start.",
            DoubtKind.Debugger =>
                "A debugger was attached, which slows the program and its thread pool. Start without it (Ctrl+F5).",
            _ => throw new ArgumentOutOfRangeException(nameof(doubt)),
        };
}
