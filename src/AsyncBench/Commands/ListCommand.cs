using System.CommandLine;
using System.Text;
using System.Text.RegularExpressions;
using AsyncBench.Core.Output;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Commands;

internal static partial class ListCommand
{
    public static Command Create()
    {
        var name = Arguments.Optional("NAME", "Print this scenario's file, to start your own from.");
        var schema = new Option<bool>("--schema")
        {
            Description = "Print the JSON Schema of scenario files, for an editor.",
        };
        var command = new Command("list", "Describe the built-in scenarios, or print one.") { name, schema };
        command.SetAction(parsed =>
            Console.Write(
                parsed.GetValue(schema) ? ScenarioSchema.Generate()
                : parsed.GetValue(name) is { } builtIn ? EscapeToAscii(ScenarioFile.BuiltInText(builtIn))
                : Describe()
            )
        );
        return command;
    }

    private static string Describe()
    {
        var text = new StringBuilder();
        foreach (var scenario in ScenarioFile.BuiltIn.Select(ScenarioFile.Open))
        {
            var heading = $"{scenario.Name,-11} {Schedule.RunningTime(scenario),-12} ";
            text.AppendJoin(
                    Environment.NewLine,
                    PlainText.Wrap(scenario.Description ?? "", heading, new string(' ', heading.Length))
                )
                .AppendLine();
        }

        return text.AppendLine().AppendLine("Run one with 'asyncbench run NAME'. -d shortens every phase.").ToString();
    }

    /// <summary>
    /// Escapes keep the strings of JSON or JavaScript whole through a shell that redirects in another code page.
    /// </summary>
    public static string EscapeToAscii(string json) =>
        NotAscii().Replace(json, character => $"\\u{(int)character.Value[0]:x4}");

    [GeneratedRegex(@"[^\x00-\x7F]")]
    private static partial Regex NotAscii();
}
