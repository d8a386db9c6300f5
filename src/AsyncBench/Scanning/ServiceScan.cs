using AsyncBench.Cli.Flags;
using AsyncBench.Cli.Wording;
using AsyncBench.Common;
using AsyncBench.Common.Timing;
using AsyncBench.Core.Load.Http;
using AsyncBench.Core.Results;
using AsyncBench.Core.Running;
using AsyncBench.Diagnosing;
using AsyncBench.Diagnostics.Analysis.Scans;
using AsyncBench.Diagnostics.Recordings;
using AsyncBench.Diagnostics.Sources.Live;
using AsyncBench.Scanning.Requests;

namespace AsyncBench.Scanning;

/// <summary>A scan of a service's endpoints: attaches, visits each, and analyses.</summary>
/// <param name="headers">Those of <c>-H</c>.</param>
internal sealed class ServiceScan(
    ScanTarget target,
    ProcessSelector selector,
    IReadOnlyList<Header> headers,
    bool isInsecure,
    RunLog log)
{
    /// <summary>Before the first request and after the last. It shows any timer that fires each second.</summary>
    private static readonly TimeSpan QuietTime = TimeSpan.FromSeconds(1.2);

    private List<ScanRequest> _requests = [];
    private WaitRecorder? _recorder;
    private EndpointVisitor? _visitor;
    private TimeSpan _quietSince;

    public RunResults Run(Blame blame, CancellationToken cancellation)
    {
        using var service = new SelectedService(selector, log.Tell, log.Time);
        using var client = new ScanClient(target.Service, headers, isInsecure);
        try
        {
            var results = log.Complete(() => Visit(service, client, cancellation), cancellation);
            if (results.Fault is not null)
            {
                service.TellLastOutput();
            }

            return results with { Diagnosis = Analyze(blame) };
        }
        finally
        {
            _recorder?.Dispose();
        }
    }

    private void Visit(SelectedService service, ScanClient client, CancellationToken cancellation)
    {
        var process = service.Attach(target.Service, cancellation);
        var recorder = WaitRecorder.Start(process, log.Time, cancellation);
        _recorder = recorder;
        service.WaitUntilListening(target.Service, Fault, cancellation);
        _requests = target.Plan(client, cancellation);
        var sent = _requests.Count(request => request.Skip is null);
        log.Tell(
            $"Attached to process {process.ProcessId}. "
                + $"Visiting {sent} of {Text.Count(_requests.Count, "endpoint")}...");

        _visitor = new EndpointVisitor(_requests, client, log.Time);
        _quietSince = log.Time.Moment();
        StayQuiet();
        _visitor.VisitAll(ThrowIfEnded, cancellation);
        StayQuiet();

        string? Fault() => recorder.HasEnded ? $"Process {process.ProcessId} exited while it was scanned." : null;

        void ThrowIfEnded()
        {
            cancellation.ThrowIfCancellationRequested();
            if (Fault() is { } fault)
            {
                throw UserException.CouldNotMeasure(fault);
            }
        }

        void StayQuiet()
        {
            cancellation.WaitHandle.WaitOne(QuietTime);
            ThrowIfEnded();
        }
    }

    private Diagnosis Analyze(Blame blame)
    {
        if (_recorder is null || _visitor is null)
        {
            return Diagnosis.Unknown(VerdictReason.NotAttached);
        }

        var scan = new TimeRange(_quietSince, log.Time.Moment());
        var analyzer = new EndpointAnalyzer(_visitor.Endpoints, _visitor.Visits, scan);
        var diagnosis = analyzer.Analyze(_recorder.Stop(blame.Own), blame.Allowed);
        return diagnosis with { ProofCommand = ProofCommand(diagnosis) };
    }

    /// <summary>Loads the worst endpoint that only reads. Null if none blocks.</summary>
    private string? ProofCommand(Diagnosis diagnosis)
    {
        var worst = diagnosis.Endpoints
            .Where(endpoint => endpoint is { Blocks: true, Reached: true })
            .Select(
                endpoint =>
                    _requests.Find(request => (request.Method, request.Path) == (endpoint.Method, endpoint.Path)))
            .FirstOrDefault(request => request is { IsSafe: true });
        if (worst is null)
        {
            return null;
        }

        var names = worst.HeaderNames.Concat(headers.Select(header => header.Name))
            .Distinct(StringComparer.OrdinalIgnoreCase);
        List<string> words =
        [
            "asyncbench",
            "diagnose",
            worst.ExampleUrl,
            .. worst.Method == "GET" ? [] : new[] { "-X", worst.Method },
            .. isInsecure ? ["-k"] : Array.Empty<string>(),
            .. names.Where(name => !Request.IsPublicHeader(name))
            .SelectMany(name => new[] { "-H", $"{name}: {Secrets.Hidden}" }),
            .. selector.Words(),
        ];
        return RepeatCommand.Join(words);
    }
}
