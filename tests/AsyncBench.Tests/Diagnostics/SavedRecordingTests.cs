using System.IO.Compression;
using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Analysis;
using AsyncBench.Diagnostics.Recordings;

namespace AsyncBench.Tests.Diagnostics;

/// <summary>Recordings of real processes, each from cold under 100 workers.</summary>
public class SavedRecordingTests : Workspace
{
    [Theory]
    [InlineData("entity-framework-async", null, null)]
    [InlineData("redis-async", null, null)]
    [InlineData("sqlite-busy", "Microsoft.Data.Sqlite", BlockerContext.InsideAsyncMethod)]
    public void A_library_is_blamed_only_where_it_blocks(string name, string library, BlockerContext? context)
    {
        var diagnosis = Analyze(name);

        Assert.NotEqual(Verdict.Unknown, diagnosis.Verdict);
        var top = diagnosis.Blockers.Take(1).SingleOrDefault();
        Assert.Equal((library, context), (top?.Library, top?.Context));
    }

    [Fact]
    public void The_holder_is_the_owner_and_not_a_thread_that_waits_on_another_lock() =>
        Assert.Contains("Indexer", Analyze("held-lock").Blockers[0].Holder.Method);

    private static Diagnosis Analyze(string name)
    {
        var path = Fixture($"recordings/{name}.json.gz");
        using var file = new GZipStream(File.OpenRead(path), CompressionMode.Decompress);
        return StarvationAnalyzer.Analyze(RecordingFile.Load(file), TimeRange.All, allowed: []);
    }
}
