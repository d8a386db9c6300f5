namespace AsyncBench.Tests.Support;

/// <summary>For tests whose outcome depends on what else uses the CPU or the heap. They run with no other.</summary>
[CollectionDefinition(nameof(Alone), DisableParallelization = true)]
public sealed class Alone;
