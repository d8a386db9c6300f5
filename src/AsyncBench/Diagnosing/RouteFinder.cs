using AsyncBench.Common.Timing;
using AsyncBench.Core.Results;
using AsyncBench.Diagnostics.Analysis;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Sources.Live;

namespace AsyncBench.Diagnosing;

/// <summary>
/// For traffic whose URLs are not known: looks at the last seconds now and then, and has the requests traced once it
/// sees blocking. A healthy service never pays for request events.
/// </summary>
internal sealed class RouteFinder : IDisposable
{
    private static readonly TimeSpan Pause = TimeSpan.FromSeconds(0.25);
    private static readonly TimeSpan MaxTimeBetweenLooks = TimeSpan.FromSeconds(5);
    private static readonly TimeSpan TimeBetweenTraces = TimeSpan.FromMinutes(1);

    private readonly LiveRecorder _recorder;
    private readonly Repeater _looks;
    private TimeSpan _nextLook;

    public RouteFinder(LiveRecorder recorder)
    {
        _recorder = recorder;
        _looks = new Repeater("Route finder", Pause, LookIfDue);
    }

    public void Dispose() => _looks.Dispose();

    private void LookIfDue()
    {
        var now = _recorder.Now;
        if (now < _nextLook)
        {
            return;
        }

        var recent = _recorder.ToRecording(own: [], since: now - (2 * MaxTimeBetweenLooks));
        if (StarvationAnalyzer.Analyze(recent, TimeRange.All, allowed: []).Verdict >= Verdict.Blocking)
        {
            _recorder.TraceRequests();
            _nextLook = now + TimeBetweenTraces;
        }
        else
        {
            _nextLook = now + Duration.Min(now / 4, MaxTimeBetweenLooks);
        }
    }
}
