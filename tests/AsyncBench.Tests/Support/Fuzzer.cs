#nullable enable

using System.Text;
using AsyncBench.Cli.Flags;
using AsyncBench.Cli.Wording;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Load.Http;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;
using AsyncBench.Diagnostics.Analysis;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Sources.Files;
using DbServer;

namespace AsyncBench.Tests.Support;

/// <summary>
/// Feeds the parsers mutations of valid input, and checks a property of each. The tests run it briefly, and the
/// benchmarks for long.
/// </summary>
internal static class Fuzzer
{
    private static readonly string[] Pieces =
    [
        "\r\n",
        "\n",
        "\r",
        " ",
        "\t",
        ":",
        ",",
        ";",
        ".",
        "..",
        "-",
        "+",
        "0",
        "9",
        "%",
        ">",
        "<=",
        "\0",
        "\u00ff",
        "\u0663",
        "\u212a",
        "e9",
        "ms",
        "h",
        "99999999999999999999",
        "FFFFFFFFFFFFFFFF",
        "7FFFFFFFFFFFFFFF",
        "NaN",
        "Infinity",
        "Content-Length: 3\r\n",
        "Transfer-Encoding: chunked\r\n",
        "HTTP/1.1 100 X\r\n\r\n",
    ];

    private static readonly Dictionary<string, (string[] Seeds, Action<string, Random> Check)> Checks = new()
    {
        ["reply"] = (
            [
                "HTTP/1.1 200 OK\r\nContent-Length: 5\r\nConnection: keep-alive, close\r\n\r\nhello",
                "HTTP/1.0 103 Early\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: "
                    + "gzip,\r\n chunked\r\n\r\n2;a=b\r\nok\r\nA\r\n0123456789\r\n0\r\nT: 1\r\n\r\n",
            ],
            CheckReply),
        ["stacks"] = (
            [
                "Thread (0x1a):\n  System.Private.CoreLib.il!System.Threading.Thread.Sleep(int32)\n"
                    + "  Shop!Shop.A`1[System.__Canon]+<B>d__1.MoveNext()\n  ?!?\n"
                    + "  System.Private.CoreLib!System.Threading.ThreadPoolWorkQueue.Dispatch()\nThread (0x1a):\n",
                "OS Thread Id: 0x2 (1)\n"
                    + "0b73ebd8 695b7ff4 [HelperMethodFrame: 0b73ebd8] System.Threading.Monitor.Enter()\n"
                    + "0b73ebd8 695b7ff4 Shop.dll!Shop.A..ctor(Int32[]) + 5 [C:\\a.cs @ 12]\n"
                    + "0b73ebd8 695b7ff4 Program.<Main>$()\n"
                    + "0b73ebd8 695b7ff4 System.Web.Hosting.PipelineRuntime.ProcessRequestNotification()\n0:001> q",
            ],
            (text, _) => CheckStacks(text)),
        ["line"] = (["SELECT\r\nSTATS\n\nrest"], CheckLines),
        ["duration"] = (["1h30m15.5s", "500us", "10 ms", "1.00:00:00", "00:00:30.25"], (text, _) =>
            IfParsed(text, Duration.Parse, IsDuration)),
        ["phase"] = (["sync:100:30s", "a/b:1:00:00:30"], (text, _) =>
            IfParsed(text, LoadFlags.ParsePhase, phase =>
                phase is { Workers: >= 1 and <= 100_000, Duration: { Ticks: > 0 } duration } && IsDuration(duration))),
        ["gate"] = (["p99>250ms", "errors >= 1.5%", "rps<500", "time-to-ideal>1m5s", "starved"], (text, _) =>
            IfParsed(text, Gate.Parse, gate =>
                Gate.Parse(gate.Expression) == gate
                && gate is not FigureGate { Limit: not (>= 0 and < double.PositiveInfinity) })),
    };

    public static IEnumerable<string> Targets => Checks.Keys;

    /// <returns>The number of inputs. A fault throws, with the input that caused it.</returns>
    public static long Run(string target, int seed, Func<long, bool> keepGoing)
    {
        var (random, (seeds, check), count) = (new Random(seed), Checks[target], 0L);
        for (; keepGoing(count); count++)
        {
            var input = Enumerable
                .Range(0, random.Next(1, 6))
                .Aggregate(seeds[random.Next(seeds.Length)], (text, _) => Mutate(text, random));
            try
            {
                check(input, random);
            }
            catch (Exception fault)
            {
                throw new InvalidOperationException(
                    $"The {target} parser failed on {System.Text.Json.JsonSerializer.Serialize(input)}",
                    fault);
            }
        }

        return count;
    }

    private static string Mutate(string text, Random random)
    {
        var start = random.Next(text.Length + 1);
        var end = Math.Min(text.Length, start + (random.Next(2) * random.Next(1 << random.Next(5))));
        return text[..start]
            + random.Next(2000) switch
            {
                0 => new string('1', (64 * 1024) + random.Next(-20, 4)),
                < 400 => "",
                < 800 => $"{(char)random.Next(256)}",
                < 1000 => text[start..end] + text[start..end],
                _ => Pieces[random.Next(Pieces.Length)],
            }
            + text[end..];
    }

    private static bool IsDuration(TimeSpan duration) =>
        duration >= TimeSpan.Zero
        && duration <= Duration.Longest
        && Duration.Parse(Duration.Format(duration)) == duration;

    private static void IfParsed<T>(string text, Func<string, T> parse, Func<T, bool> isValid)
    {
        T value;
        try
        {
            value = parse(text);
        }
        catch (FormatException)
        {
            return;
        }

        Require(isValid(value), "It accepted a value that is not valid.");
    }

    /// <summary>However the bytes are split, the parser gives the same answer.</summary>
    private static void CheckReply(string text, Random random)
    {
        var bytes = Encoding.Latin1.GetBytes(text);
        Require(Read(bytes.Length + 1) == Read(random.Next(1, 40)), "The answer depends on the split.");

        (bool Ended, int Status, bool AtClose, string? Fault) Read(int size)
        {
            var parser = new ReplyParser(toHead: false);
            try
            {
                return (bytes.Chunk(size).Any(piece => parser.Read(piece)), parser.Status, parser.EndsAtClose, null);
            }
            catch (InvalidDataException fault)
            {
                return (false, 0, false, fault.Message);
            }
        }
    }

    /// <summary>Any text is judged without a fault, and never as starved: it shows no queue.</summary>
    private static void CheckStacks(string text)
    {
        if (StackText.Read(new StringReader(text), own: []) is { } recording)
        {
            var diagnosis = Sentences.AddTo(StarvationAnalyzer.Analyze(recording, TimeRange.All, allowed: []));
            Require(diagnosis.Verdict != Verdict.Starved, "It found starvation in text.");
            Require(
                diagnosis.Blockers.Count > 0 == (diagnosis.Verdict == Verdict.Blocking), "Its blockers do not fit.");
        }
    }

    /// <summary>The lines are those of a plain split, up to the first that is too long.</summary>
    private static void CheckLines(string text, Random random)
    {
        var (bytes, reader, found) = (Encoding.Latin1.GetBytes(text).AsMemory(), new LineReader(), new List<string>());
        var all = Encoding
            .Latin1.GetString(bytes.Span)
            .Split('\n')
            .Select(line => line.EndsWith('\r') ? line[..^1] : line)
            .ToList();
        while (!bytes.IsEmpty && !reader.IsTooLong)
        {
            var space = reader.FreeSpace();
            var count = random.Next(1, Math.Min(space.Length, bytes.Length) + 1);
            bytes[..count].CopyTo(space);
            bytes = bytes[count..];
            reader.Add(count);
            while (reader.Next() is { } line)
            {
                found.Add(Encoding.Latin1.GetString(line.Span));
            }
        }

        Require(
            found.SequenceEqual(all.SkipLast(1).TakeWhile(line => line.Length <= LineReader.MaxLength)),
            "The lines differ.");
        Require(reader.IsTooLong == all.Exists(line => line.Length > LineReader.MaxLength), "The limit is off.");
    }

    private static void Require(bool holds, string fault)
    {
        if (!holds)
        {
            throw new InvalidOperationException(fault);
        }
    }
}
