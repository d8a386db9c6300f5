using System.Text.Json.Nodes;
using AsyncBench.Core.Results;
using AsyncBench.Core.Scenarios;

namespace AsyncBench.Export;

/// <summary>Gates as k6 thresholds. A gate says what fails, and a threshold what passes.</summary>
internal static class K6Thresholds
{
    public static JsonObject Of(Scenario scenario, List<K6Phase> phases, Action<string> note)
    {
        var gates = scenario.FailIf.Select(Gate.Parse).ToList();
        List<(string Metric, string Condition)> thresholds = [];
        foreach (var phase in phases)
        {
            // A dropped iteration is load that was never sent. A count with a duration is meant to be cut short.
            List<(string Metric, string Condition)> own = phase.Phase
                is { IsCounted: true, Rate: null, Duration: not null }
                ? []
                : [("dropped_iterations", "count==0")];
            foreach (var gate in gates)
            {
                if (gate is FigureGate limit && Translate(limit, phase) is { } threshold)
                {
                    // k6 records nothing of an unfinished request, and passes a threshold on a metric without data.
                    own.AddRange([threshold, ("successes", "count>0"), ("unfinished", "count==0")]);
                }
                else
                {
                    note(
                        gate is FigureGate { Figure.Unit: Unit.PerSecond }
                            ? $"{phase.Phase.Name}: k6 cannot judge the gate {gate.Expression} on a phase that "
                                + "ends by a count."
                            : $"k6 cannot judge the gate {gate.Expression}. For the thread pool, "
                                + "run 'asyncbench diagnose --pid' beside the server."
                    );
                }
            }

            thresholds.AddRange(
                own.Distinct().Select(threshold => ($"{threshold.Metric}{{scenario:{phase.Key}}}", threshold.Condition))
            );
        }

        if (gates.Exists(gate => gate is FigureGate { Figure.Unit: Unit.PerSecond }))
        {
            note(
                "Each k6 process judges its own requests, so divide an rps limit by the number of execution segments."
            );
        }

        return new JsonObject(
            thresholds
                .GroupBy(threshold => threshold.Metric)
                .Select(metric =>
                    KeyValuePair.Create<string, JsonNode?>(
                        metric.Key,
                        new JsonArray([.. metric.Select(threshold => (JsonNode)threshold.Condition)])
                    )
                )
        );
    }

    private static (string Metric, string Condition)? Translate(FigureGate gate, K6Phase phase)
    {
        var passes = gate.Comparison switch
        {
            ">" => "<=",
            ">=" => "<",
            "<" => ">=",
            _ => ">",
        };
        return gate.Figure.Name switch
        {
            "mean" => Limit("latency", "avg", gate.Limit),
            "max" => Limit("latency", "max", gate.Limit),
            "p50" or "p90" or "p99" => Limit("latency", $"p({gate.Figure.Name[1..]})", gate.Limit),
            "errors" => gate.Figure.Unit == Unit.Percent
                ? Limit("errors", "rate", gate.Limit / 100)
                : Limit("error_count", "count", gate.Limit),

            // k6's own rate is over the whole test, not over one phase.
            "rps" when phase.Length is { } length => Limit("successes", "count", gate.Limit * length.TotalSeconds),
            _ => null,
        };

        (string, string) Limit(string metric, string statistic, double value) =>
            (metric, FormattableString.Invariant($"{statistic}{passes}{value:0.########}"));
    }
}
