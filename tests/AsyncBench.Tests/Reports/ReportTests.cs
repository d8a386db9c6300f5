using System.Globalization;
using System.Text.RegularExpressions;
using System.Xml.Linq;
using AsyncBench.Cli.Session;
using AsyncBench.Core.Results;

namespace AsyncBench.Tests.Reports;

public class ReportTests : Workspace
{
    private const string Hostile = "=1+1;<script>x</script>|[a](//b) *c* \"d\" @e \e[31m[red]^{";

    [Fact]
    public void A_hostile_name_stays_text_in_every_format()
    {
        var phase = Made.Phase(Hostile) with
        {
            Doubts = [Hostile],
            Failures = new Dictionary<Failure, long> { [Failure.FromLabel(Hostile)] = 10 },
        };
        var blocker = new Blocker
        {
            Method = Hostile,
            Library = Hostile,
            BlockedIn = Hostile,
            Share = 1,
            Stack = ["```", Hostile],
        };

        SaveWithReports(
            Made.Results(phase) with
            {
                CommandLine = Hostile,
                Diagnosis = new Diagnosis
                {
                    Verdict = Verdict.Starved,
                    Evidence = Hostile,
                    Blockers = [blocker],
                },
            });

        Assert.DoesNotContain("<script", ReadOut("report.html"));
        Assert.Contains("&lt;script&gt;x&lt;/script&gt;", ReadOut("report.html"));
        Assert.Contains(XDocument.Parse(ReadOut("chart.svg")).Descendants(), element =>
            element.Name.LocalName == "text" && element.Value.StartsWith(Hostile[..30], StringComparison.Ordinal));
        Assert.Contains(
            @"| \=1+1;\<script\>x\</script\>\|\[a\](//b) \*c\* ""d"" @&#8288;e  \[31m\[red\]^{ |",
            ReadOut("summary.md"));
        Assert.DoesNotContain("<script>", Regex.Replace(ReadOut("summary.md"), @"(?ms)^(`{3,})\n.*?^\1$", ""));
        Assert.All(["samples.csv", "summary.csv"], file =>
            Assert.StartsWith("\"'=1+1;<script>", ReadOut(file).Split('\n')[1]));
        Assert.All(["summary.md", "chart.svg", "samples.csv"], file => Assert.DoesNotContain('\e', ReadOut(file)));
    }

    [Fact]
    public void No_file_depends_on_the_locale()
    {
        var results = Made.Results(Made.Phase(), Made.Phase("sync", 1234.5));

        // Made by hand, since invariant globalization has no real cultures, or gives them the invariant formats.
        var german = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        german.NumberFormat.NumberDecimalSeparator = ",";
        german.NumberFormat.NumberGroupSeparator = ".";
        german.DateTimeFormat.TimeSeparator = ".";

        var invariantFiles = SaveIn(CultureInfo.InvariantCulture, "1,234.5");
        var germanFiles = SaveIn(german, "1.234,5");

        Assert.Equal(6, invariantFiles.Count);
        Assert.Equal(invariantFiles, germanFiles);

        List<string> SaveIn(CultureInfo culture, string number)
        {
            var before = CultureInfo.CurrentCulture;
            CultureInfo.CurrentCulture = culture;
            try
            {
                Assert.Equal(number, $"{1234.5:#,0.0}");
                SaveWithReports(results);
                return [.. Directory.GetFiles(Out).Order().Select(File.ReadAllText)];
            }
            finally
            {
                CultureInfo.CurrentCulture = before;
            }
        }
    }

    [Fact]
    public void The_summary_has_the_columns_and_the_arithmetic_of_JMeter()
    {
        var first = Made.Phase("a");
        var second = first with
        {
            Name = "b",
            StartedAt = first.StartedAt.AddSeconds(7.5),
            Failed = 0,
            Succeeded = 3000,
            AllRequests = new(2.5, 20, 20.6, 21, 0, 0, 0),
        };

        SaveWithReports(Made.Results(first, second));

        Assert.Equal(
            [
                "Label,# Samples,Average,Min,Max,Std. Dev.,Error %,Throughput,Received KB/sec,Sent KB/sec,Avg. Bytes",
                "a,1000,12,0,300,3.46,1.000%,400.00000,60.00,20.00,153.6",
                "b,3000,20,20,21,0.00,0.000%,1200.00000,0.00,0.00,0.0",
                "TOTAL,4000,18,0,300,3.87,0.250%,400.00000,15.00,5.00,38.4",
            ],
            File.ReadAllLines(Path.Combine(Out, "summary.csv")));
    }

    [Fact]
    public void An_hour_of_twelve_phases_at_once_stays_under_2_MB()
    {
        var random = new Random(5);
        var phases = Enumerable
            .Range(0, 12)
            .Select(number =>
                Made.Phase($"phase {number}") with
                {
                    Seconds = 3600,
                    Samples = Made.Samples(Enumerable.Range(0, 3600).Select(_ => random.Next(10_000))),
                });

        SaveWithReports(Made.Results([.. phases]));

        Assert.InRange(ReadOut("report.html").Length, 100_000, 2_000_000);
    }

    [Slow]
    [Fact]
    public void A_baseline_shows_the_change_the_other_set_up_and_both_lines()
    {
        var before = Made.Phase(rps: 1000);
        var after = before with { RequestsPerSecond = 2500, Server = before.Server with { Cores = 8 } };
        SaveWithReports(Made.Results(after));
        ResultsFolder.Open(Path.Combine(Folder, "old")).Save(Made.Results(before));

        var report = Tool("report out --baseline old/results.json");

        AssertExit(0, report);
        Assert.Contains("req/s 1,000 2,500 +150%", report.Prose);
        Assert.Matches(
            "The set-up of async, 100 workers differs. Baseline: .* 2 cores.* Now: .* 8 cores",
            report.Prose);
        Assert.Contains("async, 100 workers (baseline)", ReadOut("chart.svg"));
    }

    [Fact]
    public void A_run_that_measured_nothing_renders_too()
    {
        SaveWithReports(Made.Results(Made.Phase()) with { Complete = false, Fault = "No server.", Phases = [] });

        Assert.Contains("No server.", ReadOut("report.html"));
    }

    [Slow]
    [Fact]
    public void The_page_opens_in_Chromium_with_no_request_and_no_console_error()
    {
        var chromium = Needs.Program("chromium");
        SaveWithReports(Made.Results(Made.Phase("<img src=http://127.0.0.1:9/x>"), Made.Phase("second")));
        var page = ReadOut("report.html");

        // The control shows that a request and an error would be seen.
        var (log, requests) = Open(page);
        var control = Open(
            page.Replace("img-src data:", "img-src *").Replace("<h1>", "<img src=/control><script>1</script><h1>"));

        Assert.InRange(control.Requests, 2, int.MaxValue);
        Assert.Contains(":CONSOLE", control.Log);
        Assert.Equal(1, requests);
        Assert.DoesNotContain(":CONSOLE", log);

        (string Log, int Requests) Open(string html)
        {
            var server = Own(
                ScriptedServer.Answering(_ =>
                    $"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: {html.Length}\r\n\r\n{html}"));
            var browser = Start([
                chromium,
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--no-proxy-server",
                "--enable-logging=stderr",
                $"--user-data-dir={Path.Combine(Folder, $"profile{server.Address.Port}")}",
                // The sandbox starts neither as root nor under Ubuntu's AppArmor rules. The page is our own.
                "--no-sandbox",
                "--dump-dom",
                server.Url,
            ]);
            Assert.Contains("Requests per second</figcaption><svg", browser.Wait().Output);
            return (browser.Errors, server.Requests);
        }
    }
}
