using AsyncBench.Diagnostics.Sources.Live;

namespace AsyncBench.Tests.Diagnostics;

public class SilenceTests
{
    [Theory]
    [InlineData(1, true)]
    [InlineData(20, false)]
    public void A_process_is_frozen_only_if_its_watcher_was_awake(int secondsBetweenChecks, bool isFrozen)
    {
        var time = new ManualTime();
        var silence = new Silence(time);
        var isTooLong = false;

        while (time.Elapsed.TotalSeconds < 20)
        {
            time.Elapsed += TimeSpan.FromSeconds(secondsBetweenChecks);
            isTooLong = silence.IsTooLong(lastHeardAt: TimeSpan.Zero);
        }

        Assert.Equal(isFrozen, isTooLong);
    }
}
