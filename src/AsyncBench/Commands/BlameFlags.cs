using System.CommandLine;
using AsyncBench.Common.CommandLine;
using AsyncBench.Diagnosing;

namespace AsyncBench.Commands;

/// <summary>The flags that say whose code is whose, and which blockers are known.</summary>
internal sealed class BlameFlags
{
    private readonly Option<string[]> _allow = Flag.Repeatable(
        "--allow PATTERN",
        "A blocker that gates pass over: part of its method's or library's name, with * for any text.",
        Blame.ParsePattern);
    private readonly Option<string[]> _allowFiles = Flag.Repeatable(
        "--allow-file FILE", $"Blockers that gates pass over, as in the {AllowFile.Name} of a scan.", path => path);
    private readonly Option<string[]> _own = Flag.Repeatable(
        "--own PATTERN",
        "A package or DLL that counts as your own code: part of its name, with * for any text.",
        Blame.ParsePattern);

    public IReadOnlyList<Option> Options => [_allow, _allowFiles, _own];

    public Blame Read(ParseResult parsed)
    {
        var entries = (parsed.GetValue(_allowFiles) ?? []).SelectMany(AllowFile.Read);
        return new Blame([.. (parsed.GetValue(_allow) ?? []).Union(entries)], parsed.GetValue(_own) ?? []);
    }
}
