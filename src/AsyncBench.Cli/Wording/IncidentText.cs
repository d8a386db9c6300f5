using System.Globalization;
using AsyncBench.Core.Results;

namespace AsyncBench.Cli.Wording;

/// <summary>An incident in words.</summary>
public static class IncidentText
{
    public static string Time(DateTimeOffset time) =>
        time.ToString("yyyy-MM-dd HH:mm:ss zzz", CultureInfo.InvariantCulture);

    public static string Announce(Incident incident, string headline) =>
        incident.End is null
            ? $"{incident.Name} began: {headline}."
            : $"{incident.Name} ended after {Length(incident)}: {headline}.";

    public static string Cause(Diagnosis diagnosis) =>
        diagnosis switch
        {
            { Deadlocks: [var deadlock, ..] } => $"a deadlock of {Text.List(deadlock.Methods)}",
            { Blockers: [var top, ..] } => BlockerSummary.Place(top),
            { Busy: [var busiest, ..] } => $"running in {busiest.Method}",
            _ => "no blocker",
        };

    public static string Length(Incident incident) =>
        Text.Seconds(incident.Seconds) + incident.End switch
        {
            null => " so far",
            IncidentEnd.ProcessExited => ", when the process exited",
            IncidentEnd.WatchStopped => ", when the watch stopped",
            _ => "",
        };

    internal static IEnumerable<Section> Of(RunResults results)
    {
        if (results.Incident is not { } incident)
        {
            return [];
        }

        var leadUp = Text.Seconds(Math.Round((incident.StartedAt - results.StartedAt).TotalSeconds));
        return Section.Finding(
            "Incident",
            new Paragraph(
                $"It began at {Time(incident.StartedAt)}, {leadUp} into the charts, and lasted {Length(incident)}."));
    }
}
