namespace AsyncBench.Tests.Fuzzing;

public class FuzzTests
{
    public static TheoryData<string> Targets => [.. Fuzzer.Targets];

    [Theory]
    [MemberData(nameof(Targets))]
    public void A_parser_keeps_its_promises_on_mutated_input(string target) =>
        Assert.Null(
            Record.Exception(() => Fuzzer.Run(target, seed: 1, count => count < (target == "stacks" ? 2000 : 20_000))));
}
