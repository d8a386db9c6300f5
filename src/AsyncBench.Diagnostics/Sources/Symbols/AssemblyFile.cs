using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using AsyncBench.Diagnostics.Stacks;
using static AsyncBench.Diagnostics.Sources.Symbols.ProcessFiles;

namespace AsyncBench.Diagnostics.Sources.Symbols;

/// <summary>A call in a method's IL.</summary>
/// <param name="TargetId">The called method's <see cref="Frame.Id"/>.</param>
internal sealed record IlCall(int Offset, string TargetId);

/// <summary>
/// What an assembly's file and its portable PDB tell of its methods, which are given by their metadata tokens.
/// </summary>
internal sealed class AssemblyFile : IDisposable
{
    private static readonly HashSet<string> LockReleases =
    [
        "System.Threading.Monitor.Exit",
        "System.Threading.Lock.Exit",
        "System.Threading.Lock+Scope.Dispose",
        "System.Threading.SemaphoreSlim.Release",
        "System.Threading.ReaderWriterLockSlim.ExitWriteLock",
        "System.Threading.Mutex.ReleaseMutex",
    ];

    private readonly PEReader _image;
    private readonly MetadataReader _metadata;
    private readonly MetadataNames _names;
    private readonly Lazy<MetadataReaderProvider?> _pdb;

    /// <summary>The types by how the ids of their methods start: the type's name and a dot.</summary>
    private readonly Lazy<ILookup<string, TypeDefinitionHandle>> _types;

    private AssemblyFile(string path, Stream image, ProcessFiles files)
    {
        Path = path;
        _image = new PEReader(image);
        _metadata = _image.GetMetadataReader();
        _names = new MetadataNames(_metadata);
        _pdb = new(() => IfReadable(() => OpenPdb(files)));
        _types = new(() => _metadata.TypeDefinitions.ToLookup(type => MethodNames.Id(_names.OfType(type), method: "")));
    }

    public string Path { get; }

    public IEnumerable<string> References =>
        _metadata.AssemblyReferences.Select(other => _metadata.GetString(_metadata.GetAssemblyReference(other).Name));

    /// <summary>Null if the file is out of reach or cannot be read. Stacks then have names, but no lines.</summary>
    public static AssemblyFile? Open(string path, ProcessFiles files) =>
        files.Open(path) is { } image ? IfReadable(() => new AssemblyFile(path, image, files)) : null;

    public bool IsBuiltWith(Guid pdbId) =>
        _image.ReadDebugDirectory()
            .Where(entry => entry.Type == DebugDirectoryEntryType.CodeView)
            .Any(entry => _image.ReadCodeViewDebugDirectoryData(entry).Guid == pdbId);

    /// <summary>The tokens of a method's overloads.</summary>
    public IEnumerable<int> Find(string methodId)
    {
        // A constructor's name starts with a dot of its own, as in Shop.Orders..ctor.
        var constructor = methodId.IndexOf("..", StringComparison.Ordinal);
        var typeEnd = constructor >= 0 ? constructor : methodId.LastIndexOf('.');
        return _types.Value[methodId[..(typeEnd + 1)]]
            .SelectMany(type => _metadata.GetTypeDefinition(type).GetMethods())
            .Where(method => IdOf(method) == methodId)
            .Select(method => MetadataTokens.GetToken(method));
    }

    public bool HasPublicMethod(string methodId) =>
        Find(methodId).Any(token => IsPublic(_metadata.GetMethodDefinition(Handle(token))));

    public bool HasExtensionMethod(string name) =>
        _metadata.MethodDefinitions
            .Select(_metadata.GetMethodDefinition)
            .Where(method => _metadata.StringComparer.Equals(method.Name, name) && IsPublic(method))
            .Any(method => HasAttribute(method, "System.Runtime.CompilerServices.ExtensionAttribute"));

    public bool IsGeneratedCode(int token) =>
        Body(token) is not null
        && HasAttribute(_metadata.GetMethodDefinition(Handle(token)), "System.CodeDom.Compiler.GeneratedCodeAttribute");

    public (string Type, string Name) NameOf(int token) => _names.OfMethod(Handle(token));

    /// <summary>The bytes of IL; null for a method without a body.</summary>
    public int? SizeOf(int token) => Body(token)?.GetILContent().Length;

    public List<IlCall> Calls(int token)
    {
        var il = Body(token)?.GetILContent() ?? [];
        var calls = IlDecoder.Calls(il.AsSpan());
        return IfReadable(() => calls.ConvertAll(WithTargetId)) ?? [];

        IlCall WithTargetId((int Offset, int Token) call) =>
            new(call.Offset, IdOf(MetadataTokens.EntityHandle(call.Token)));
    }

    /// <summary>The ids of the calls in the statement at an IL offset. Without a PDB there are none.</summary>
    public List<string> CallsOnLine(int token, int offset) =>
        Source(token, offset) is { } line
            ? [.. Calls(token).Where(call => Source(token, call.Offset) == line).Select(call => call.TargetId)]
            : [];

    /// <summary>The file's path and the line of an IL offset. Without an offset, those of the method's start.</summary>
    public string? Source(int token, int? offset) =>
        _pdb.Value is { } pdb ? IfReadable(() => FindSource(pdb.GetMetadataReader(), token, offset ?? 0)) : null;

    /// <summary>
    /// Whether the offset is in a <c>try</c> whose <c>finally</c> releases a lock; without one, whether any is.
    /// </summary>
    public bool IsInsideLock(int token, int? offset)
    {
        var regions = Body(token)?.ExceptionRegions ?? [];
        foreach (var region in regions)
        {
            var isInTry = offset is null || IsWithin(offset.Value, region.TryOffset, region.TryLength);
            if (region.Kind == ExceptionRegionKind.Finally && isInTry && ReleasesLock(token, region))
            {
                return true;
            }
        }

        return false;
    }

    public void Dispose()
    {
        if (_pdb.IsValueCreated)
        {
            _pdb.Value?.Dispose();
        }

        _image.Dispose();
    }

    private static string? FindSource(MetadataReader pdb, int token, int offset)
    {
        var points = pdb
            .GetMethodDebugInformation(Handle(token))
            .GetSequencePoints()
            .Where(point => !point.IsHidden)
            .ToList();
        if (points.Count == 0)
        {
            return null;
        }

        var point = points.LastOrDefault(point => point.Offset <= offset, defaultValue: points[0]);
        return $"{pdb.GetString(pdb.GetDocument(point.Document).Name)}:{point.StartLine}";
    }

    private bool ReleasesLock(int token, ExceptionRegion region) =>
        Calls(token)
            .Where(call => IsWithin(call.Offset, region.HandlerOffset, region.HandlerLength))
            .Any(call => LockReleases.Contains(call.TargetId));

    private static bool IsPublic(MethodDefinition method) =>
        (method.Attributes & MethodAttributes.MemberAccessMask) == MethodAttributes.Public;

    private bool HasAttribute(MethodDefinition method, string type) =>
        method.GetCustomAttributes()
            .Select(_metadata.GetCustomAttribute)
            .Any(attribute => _names.OfMethod(attribute.Constructor).Type == type);

    private static bool IsWithin(int offset, int start, int length) => offset >= start && offset < start + length;

    /// <summary>This takes only a PDB that was built with the assembly, embedded in it or beside it.</summary>
    private MetadataReaderProvider? OpenPdb(ProcessFiles files)
    {
        _image.TryOpenAssociatedPortablePdb(Path, files.Open, out var pdb, out _);
        return pdb;
    }

    private MethodBodyBlock? Body(int token) =>
        IfReadable(() =>
        {
            var address = _metadata.GetMethodDefinition(Handle(token)).RelativeVirtualAddress;
            return address > 0 ? _image.GetMethodBody(address) : null;
        });

    private string IdOf(EntityHandle method)
    {
        var (type, name) = _names.OfMethod(method);
        return MethodNames.Id(type, name);
    }

    private static MethodDefinitionHandle Handle(int token) => MetadataTokens.MethodDefinitionHandle(token & 0xFFFFFF);
}
