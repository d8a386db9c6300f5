using AsyncBench.Common;
using AsyncBench.Core.Results;

namespace AsyncBench.Cli.Wording;

/// <summary>A scan in words: the verdict, the endpoints, the blockers, and what to do next.</summary>
public static class ScanSummary
{
    public static IEnumerable<Section> Of(Diagnosis scan) =>
    [
        .. Section.Finding($"Verdict: {scan.Verdict.Name()}", new Paragraph(scan.Evidence)),
        .. Section.Finding("Endpoints", Endpoints(scan)),
        .. scan.Blockers.SelectMany(BlockerSummary.Describe),
        .. Section.Finding(
            "On first use only, which gates pass over", new Bullets([.. scan.FirstUse.Select(InOneLine)])),
        .. Section.Finding(
            "In the background, which gates pass over", new Bullets([.. scan.Background.Select(InOneLine)])),
        .. Section.Finding("Allowed, but no longer seen", new Bullets(scan.UnusedAllowEntries)),
        .. Section.Finding("To see the harm under load", Proof(scan.ProofCommand)),
    ];

    public static string Describe(NoReply reason) =>
        reason switch
        {
            NoReply.MethodNotChosen => "not in --methods",
            NoReply.OtherHost => "for another host",
            NoReply.MissingValue => "an earlier reply gave no usable value",
            NoReply.NotVisited => "the scan ended early",
            NoReply.TimedOut => "timed out",
            NoReply.ConnectionFailed => "the connection failed",
            _ => throw new ArgumentOutOfRangeException(nameof(reason)),
        };

    /// <summary>How many endpoints block, were reached, and were not, with the reasons.</summary>
    internal static string Coverage(IReadOnlyList<ScannedEndpoint> endpoints)
    {
        var missed = endpoints.Where(endpoint => !endpoint.Reached).ToLookup(endpoint => endpoint.Requests == 0);
        var blocking = endpoints.Count(endpoint => endpoint.Blocks);
        var reached = endpoints.Count(endpoint => endpoint.Reached);
        return $"{Text.Count(reached)} of {Text.Count(endpoints.Count, "endpoint")} "
            + $"reached, and {(blocking == 0 ? "none" : Text.Count(blocking))} blocked."
            + Reasons("not reached", missed[false])
            + Reasons("skipped", missed[true]);
    }

    private static string Reasons(string what, IEnumerable<ScannedEndpoint> endpoints)
    {
        var reasons = endpoints.CountBy(Reason).Select(reason => $"{reason.Key} ({reason.Value})").ToList();
        return reasons.Count == 0 ? "" : $" {Text.Count(endpoints.Count())} {what}: {Text.List(reasons)}.";
    }

    private static string Reason(ScannedEndpoint endpoint) =>
        endpoint.NoReply is { } reason ? Describe(reason) : $"HTTP {endpoint.Status}";

    private static Table Endpoints(Diagnosis scan) =>
        Table.Of(
            scan.Endpoints.Where(endpoint => endpoint.NoReply != NoReply.MethodNotChosen),
            ("endpoint", endpoint => endpoint.Route),
            ("status", endpoint => Text.Count(endpoint.Status)),
            ("time", endpoint => Text.Ms(endpoint.MsPerRequest)),
            ("blocked", Blocked),
            ("blocker", endpoint => Remark(endpoint, scan))) with
        {
            EndsInText = true,
        };

    private static string Blocked(ScannedEndpoint endpoint) =>
        endpoint.BlockedMsPerRequest == 0 ? "0" : Text.Ms(endpoint.BlockedMsPerRequest);

    private static string Remark(ScannedEndpoint endpoint, Diagnosis scan)
    {
        var worst = endpoint.Blockers is [var first, ..] ? first : null;
        var blocker = scan.Blockers
            .Concat(scan.FirstUse)
            .FirstOrDefault(each => each.Name == worst && each.Routes.Contains(endpoint.Route));
        var missed = endpoint.Requests == 0 ? $"skipped: {Reason(endpoint)}" : "not reached";
        return Text.Join(
            blocker is null ? null : WithLine(blocker),
            endpoint.Blockers.Count > 1 ? $"and {endpoint.Blockers.Count - 1} more" : null,
            endpoint.IsFirstRequestOnly ? "first request only" : null,
            blocker?.Allowed == true ? "allowed" : null,
            endpoint.Reached ? null : missed,
            endpoint is { Requests: > 0, NoReply: not null } ? Reason(endpoint) : null);
    }

    private static string WithLine(Blocker blocker) =>
        blocker.Source is null
            ? blocker.Name
            : $"{string.Join('.', blocker.Name.Split('.').TakeLast(2))} at {blocker.Source}";

    private static string InOneLine(Blocker blocker) =>
        Text.Join(
            BlockerSummary.Place(blocker),
            blocker.Source,
            blocker.Library is null ? null : $"in {blocker.Library}",
            blocker.Routes.Count == 0 ? null : Text.List(blocker.Routes));

    private static IEnumerable<Block?> Proof(string? command)
    {
        var hasSecrets = command?.Contains(Secrets.Hidden, StringComparison.Ordinal) == true;
        return command is null
            ? []
            : [new Code([command]), hasSecrets ? new Paragraph($"Put your own values for {Secrets.Hidden}.") : null];
    }
}
