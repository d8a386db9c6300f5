using System.Text;
using System.Text.Json;
using System.Text.Json.Nodes;
using AsyncBench.Common;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Tests.Scenarios;

public class ScenarioFileTests : Workspace
{
    private const string Clean = """
        {
          // Grüße
          "name": "größe",
          "phases": [{ "endpoint": "sync", "rate": 2.5, "arrivals": "poisson", "duration": "2s", "server": { "minThreads": 4 } },],
        }
        """;

    [Theory]
    [InlineData("utf-8")]
    [InlineData("utf-16")]
    [InlineData("utf-16BE")]
    public void A_file_saved_on_Windows_or_with_other_letter_case_is_the_same_scenario(string encoding)
    {
        var path = Path.Combine(Folder, "windows.json");
        var text = Clean
            .ReplaceLineEndings("\r\n")
            .Replace("minThreads", "MINTHREADS")
            .Replace("phases", "Phases")
            .Replace("poisson", "Poisson");
        File.WriteAllText(path, text, Encoding.GetEncoding(encoding));

        Assert.Equal(Json(ScenarioFile.Parse(Clean, "")), Json(ScenarioFile.Open(path)));
    }

    [Theory]
    [InlineData(
        """{ "wrkers": 1 }""",
        "line 2: phases[0].wrkers: unknown key. The keys here are name, endpoint, workers,")]
    [InlineData(
        """{ "server": { "core s": 1 } }""",
        "phases[0].server['core s']: unknown key. The keys here are cores,")]
    [InlineData("""{ "workers": "ten" }""", "line 2: phases[0].workers: write a whole number")]
    [InlineData("""{ "workers": 1.5 }""", "line 2: phases[0].workers: write a whole number")]
    [InlineData("""{ "workers": 1, "Workers": 2 }""", "given twice")]
    [InlineData("""{ "duration": 30 }""", "phases[0].duration: a duration needs a unit: write 30ms or 30s")]
    [InlineData("""{ "timeout": null }""", "phases[0].timeout: write a duration such as")]
    [InlineData("""{ "think": "1s..500ms" }""", "phases[0].think: write the shorter time first")]
    [InlineData("""{ "arrivals": "bursty" }""", "phases[0].arrivals: write \"even\" or \"poisson\"")]
    [InlineData("""{ "published": {} }""", "phases[0].published: write an object in { } with \"figures\"")]
    [InlineData("""{ "workers": 1 "loops": 2 }""", "line 2: this is not valid JSON at column")]
    [InlineData("""{ "workers": 100001 }""", "phases[0].workers: 100001 is out of range. Write 1 to 100000")]
    [InlineData("""{ "rate": null }""", "phases[0].rate: write a number, or remove the key")]
    [InlineData("""{ "kind": "watch" }""", "phases[0].kind: unknown key")]
    [InlineData("""{ "rate": 1e999 }""", "phases[0].rate")]
    [InlineData("""{ "duration": "0s" }""", "phases[0].duration: write a time above zero")]
    [InlineData("""{ "rate": 5, "think": "1s" }""", "phases[0]: a rate sets when")]
    [InlineData(
        """{ "server": { "runtimeOptions": { "STARTUP_HOOKS": "x" } } }""",
        "runtimeOptions.STARTUP_HOOKS: unknown option")]
    [InlineData("""{ "server": { "runtimeOptions": { "System.GC.Server": "no" } } }""", "write true or false")]
    [InlineData("null", "phases: write 1 to 1000 phases")]
    public void A_bad_phase_is_refused_with_the_file_the_place_and_the_fix(string phase, string message)
    {
        var path = Write("bad.json", $"{{ \"phases\":\n[{phase}] }}");

        var fault = Assert.Throws<UserException>(() => ScenarioFile.Open(path));

        Assert.True(fault.IsBadInput);
        Assert.StartsWith(path, fault.Message);
        Assert.Contains(message, fault.Message);
    }

    [Theory]
    [InlineData("", "not valid JSON")]
    [InlineData("null", "write an object in { } with \"phases\"")]
    [InlineData("[]", "write an object in { } with \"phases\"")]
    [InlineData("{}", "write an object in { } with \"phases\"")]
    [InlineData("""{ "phases": {} }""", "phases: write a list")]
    [InlineData("""{ "phases": [{}], "failIf": ["p99>250"] }""", "failIf[0] 'p99>250': a duration needs a unit")]
    public void A_bad_file_is_refused(string text, string message) =>
        Assert.Contains(message, Assert.Throws<UserException>(() => ScenarioFile.Parse(text, "x")).Message);

    [Fact]
    public void The_limits_hold_on_both_sides()
    {
        static string Phases(int count) => $"{{ \"phases\": [{string.Join(',', Enumerable.Repeat("{}", count))}] }}";

        var atBothLimits = Write("a.json", Phases(1000).PadRight((ScenarioFile.MaxMebibytes << 20)));
        var tooMany = Write("b.json", Phases(1001));
        var tooLong = Write("c.json", Phases(1).PadRight((ScenarioFile.MaxMebibytes << 20) + 1));

        Assert.Equal(1000, ScenarioFile.Open(atBothLimits).Phases.Count);
        Assert.Contains("1 to 1000 phases", Assert.Throws<UserException>(() => ScenarioFile.Open(tooMany)).Message);
        Assert.Contains("1 MiB", Assert.Throws<UserException>(() => ScenarioFile.Open(tooLong)).Message);
    }

    [Fact]
    public void Text_in_a_legacy_code_page_is_refused_rather_than_garbled()
    {
        File.WriteAllText(Path.Combine(Folder, "ansi.json"), Clean, Encoding.Latin1);

        Assert.Contains(
            "Save it as UTF-8",
            Assert.Throws<UserException>(() => ScenarioFile.Open(Path.Combine(Folder, "ansi.json"))).Message);
    }

    [Slow]
    [Fact]
    public void Every_file_in_scenarios_is_built_in_and_prints_as_a_file_that_gives_the_same_run()
    {
        var names = Directory
            .GetFiles(Path.Combine(Repository, "scenarios"), "*.jsonc")
            .Select(Path.GetFileNameWithoutExtension);

        Assert.Equal(names.Order(), ScenarioFile.BuiltIn.Order());
        Assert.All(ScenarioFile.BuiltIn, name =>
            Assert.Empty(ScenarioRules.CheckForWebServer(ScenarioFile.Open(name), fromFile: true)));
        Assert.Equal(
            Json(ScenarioFile.Open("burst")),
            Json(ScenarioFile.Open(Write("copy.jsonc", Tool("list burst").Wait().Output))));
    }

    [Fact]
    public void The_committed_schema_is_the_one_that_the_types_give() =>
        Assert.Equal(
            ScenarioSchema.Generate(),
            File.ReadAllText(Path.Combine(Repository, "scenarios", "scenario.schema.json")));

    [Fact]
    public void The_schema_allows_null_for_a_time_only_where_the_loader_does()
    {
        var phase = JsonNode.Parse(ScenarioSchema.Generate())["properties"]["phases"]["items"]["properties"];

        Assert.Equal("\"string\"", phase["timeout"]["type"].ToJsonString());
        Assert.Equal("""["string","null"]""", phase["duration"]["type"].ToJsonString());
    }

    private static string Json(Scenario scenario) => JsonSerializer.Serialize(scenario, JsonFormat.Common);
}
