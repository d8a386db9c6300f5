using AsyncBench.Diagnostics.Sources.Symbols;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Sources.Files;

/// <summary>
/// Decides whose code each printed method is. Text has no deps.json, and SOS does not even print assemblies.
/// </summary>
internal sealed class TextFrames
{
    private const string CoreLibrary = "System.Private.CoreLib";

    /// <summary>
    /// Where the program is not known, code that is in none of these namespaces counts as the user's.
    /// </summary>
    private static readonly string[] KnownLibraries =
    [
        "Amazon", "Autofac", "AutoMapper", "Azure", "Castle", "Confluent.Kafka", "Couchbase", "CSRedis", "Dapper",
        "Datadog", "Duende", "Elastic", "Elasticsearch", "FluentValidation", "Google", "Grpc", "Hangfire",
        "HotChocolate", "IdentityServer4", "log4net", "MassTransit", "MediatR", "Microsoft", "MongoDB", "MySql",
        "MySqlConnector", "Nest", "NewRelic", "Newtonsoft", "NHibernate", "NLog", "Npgsql", "OpenTelemetry", "Oracle",
        "Polly", "Quartz", "RabbitMQ", "Refit", "RestSharp", "Sentry", "Serilog", "ServiceStack",
        "SQLitePCL", "StackExchange.Redis", "Swashbuckle", "System",
    ];

    private readonly Ownership _ownership;

    /// <param name="own">The patterns of <c>--own</c>.</param>
    public TextFrames(IReadOnlyCollection<WrittenFrame> all, IReadOnlyList<string> own)
    {
        var main = all.FirstOrDefault(
            frame => MethodNames.IsMain(frame.Method) && (frame.Assembly ?? frame.Type) != "Program");
        Program = main is null || IsKnownLibrary(AssemblyOf(main)) ? null : AssemblyOf(main);

        // Top-level statements are in no namespace.
        var assemblies = all.Select(AssemblyOf).Distinct();
        var projects =
            assemblies.Where(name => name == "Program" || (Program is null && name != "" && !IsKnownLibrary(name)));
        _ownership = new Ownership(Program, projects, own);
    }

    /// <summary>The assembly or namespace with Main.</summary>
    public string? Program { get; }

    public Frame ToFrame(WrittenFrame written)
    {
        if (written == WrittenFrame.Unknown)
        {
            return Frame.Unknown;
        }

        var assembly = AssemblyOf(written);
        var owner = _ownership.Of(assembly, written.Type);
        return new Frame(written.Type, written.Method, assembly, owner) { Line = written.Line };
    }

    private static bool IsKnownLibrary(string assembly) => LibraryOf(assembly) is not null;

    private static string? LibraryOf(string name) =>
        Array.Find(KnownLibraries, library => Ownership.IsWithin(name, library));

    /// <summary>A namespace stands in for an assembly that is not printed.</summary>
    private static string AssemblyOf(WrittenFrame frame)
    {
        if (frame.Assembly is not null)
        {
            return frame.Assembly;
        }

        if (Ownership.IsRuntimeType(frame.Type))
        {
            return CoreLibrary;
        }

        // On .NET Framework, SqlClient has this type outside its namespace.
        if (frame.Type == "SNINativeMethodWrapper")
        {
            return "System.Data.SqlClient";
        }

        var words = frame.Type.Split('+')[0].Split('.');
        var library = LibraryOf(string.Join('.', words));
        var isShared = library is "System" or "Microsoft";
        return isShared ? string.Join('.', words.SkipLast(1).Take(3)) : library ?? words[0];
    }
}
