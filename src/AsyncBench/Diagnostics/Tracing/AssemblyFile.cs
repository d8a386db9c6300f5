using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using AsyncBench.Diagnostics.Analysis;

namespace AsyncBench.Diagnostics.Tracing;

/// <summary>
/// What an assembly's file and its portable PDB tell of its methods. Methods are named by their <see cref="Frame.Id"/>.
/// </summary>
internal sealed class AssemblyFile : IDisposable
{
    private static readonly string[] LockReleases =
    [
        "Monitor.Exit",
        "Lock.Exit",
        "Lock+Scope.Dispose",
        "SemaphoreSlim.Release",
        "ReaderWriterLockSlim.ExitWriteLock",
        "Mutex.ReleaseMutex",
    ];

    private readonly PEReader _image;
    private readonly MetadataReader _metadata;
    private readonly Lazy<MetadataReaderProvider?> _pdb;
    private readonly Lazy<ILookup<string, TypeDefinitionHandle>> _types;

    private AssemblyFile(string path)
    {
        Path = path;
        _image = new PEReader(OpenShared(path));
        _metadata = _image.GetMetadataReader();
        _types = new(() => _metadata.TypeDefinitions.ToLookup(type => Frame.IdOf(TypeName(type), "")));

        // This takes only a PDB that was built with the assembly, embedded in it or beside it.
        _pdb = new(() =>
            Try(() =>
                _image.TryOpenAssociatedPortablePdb(
                    path,
                    pdb => File.Exists(pdb) ? OpenShared(pdb) : null,
                    out var found,
                    out _
                )
                    ? found
                    : null
            )
        );
    }

    public string Path { get; }

    /// <summary>Null if the file is out of reach or cannot be read. Stacks then have names, but no lines.</summary>
    public static AssemblyFile? Open(string path) => Try(() => File.Exists(path) ? new AssemblyFile(path) : null);

    /// <summary>The tokens of a method's overloads.</summary>
    public IEnumerable<int> Find(string id) =>
        from type in _types.Value[id[..(id.Replace("..", ". ", StringComparison.Ordinal).LastIndexOf('.') + 1)]]
        from method in _metadata.GetTypeDefinition(type).GetMethods()
        where IdOf(method) == id
        select MetadataTokens.GetToken(method);

    public (string Type, string Name) NameOf(int token) =>
        _metadata.GetMethodDefinition(Handle(token)) is var method
            ? (TypeName(method.GetDeclaringType()), _metadata.GetString(method.Name))
            : default;

    public int? SizeOf(int token) => Body(token)?.GetILContent().Length;

    /// <summary>
    /// The calls in a method. Bytes are scanned, not decoded: an operand rarely looks like a call with a valid token.
    /// </summary>
    public IEnumerable<(int Offset, string Id)> Calls(int token)
    {
        var il = Body(token)?.GetILContent() ?? [];
        return from offset in Enumerable.Range(0, Math.Max(0, il.Length - sizeof(int)))
               where (ILOpCode)il[offset] is ILOpCode.Call or ILOpCode.Callvirt or ILOpCode.Newobj
               let target = BitConverter.ToInt32(il.AsSpan(offset + 1, sizeof(int)))
               let table = (TableIndex)(target >>> 24)
               where
                   table is TableIndex.MethodDef or TableIndex.MemberRef or TableIndex.MethodSpec
                   && (target & 0xFFFFFF) is var row
                   && row > 0
                   && row <= _metadata.GetTableRowCount(table)
               select (offset, IdOf(MetadataTokens.EntityHandle(target)));
    }

    /// <summary>The file and line of an IL offset. Without an offset, those of the method's start.</summary>
    public string? Source(int token, int? offset) =>
        Try(() =>
        {
            var pdb = _pdb.Value?.GetMetadataReader();
            var points = pdb
                ?.GetMethodDebugInformation(Handle(token))
                .GetSequencePoints()
                .Where(point => !point.IsHidden)
                .ToList();
            if (pdb is null || points is not { Count: > 0 })
            {
                return null;
            }

            var point = points.LastOrDefault(point => point.Offset <= offset, points[0]);
            return $"{pdb.GetString(pdb.GetDocument(point.Document).Name).Split('/', '\\')[^1]}:{point.StartLine}";
        });

    /// <summary>
    /// Whether the offset lies in a <c>try</c> whose <c>finally</c> releases a lock. Without an offset, whether there
    /// is one.
    /// </summary>
    public bool IsInsideLock(int token, int? offset) =>
        (Body(token)?.ExceptionRegions ?? [])
            .Where(region =>
                region.Kind == ExceptionRegionKind.Finally
                && !(offset < region.TryOffset || offset >= region.TryOffset + region.TryLength)
            )
            .Any(region =>
                Calls(token)
                    .Any(call =>
                        call.Offset >= region.HandlerOffset
                        && call.Offset < region.HandlerOffset + region.HandlerLength
                        && LockReleases.Any(release => call.Id == $"System.Threading.{release}")
                    )
            );

    public void Dispose()
    {
        (_pdb.IsValueCreated ? _pdb.Value : null)?.Dispose();
        _image.Dispose();
    }

    private MethodBodyBlock? Body(int token) =>
        Try(() =>
            _metadata.GetMethodDefinition(Handle(token)).RelativeVirtualAddress is > 0 and var address
                ? _image.GetMethodBody(address)
                : null
        );

    private string IdOf(EntityHandle method) =>
        method.Kind switch
        {
            HandleKind.MethodSpecification => IdOf(
                _metadata.GetMethodSpecification((MethodSpecificationHandle)method).Method
            ),
            HandleKind.MemberReference when _metadata.GetMemberReference((MemberReferenceHandle)method) is var member =>
                Frame.IdOf(TypeName(member.Parent), _metadata.GetString(member.Name)),
            _ => NameOf(MetadataTokens.GetToken(method)) is var (type, name) ? Frame.IdOf(type, name) : "",
        };

    private string TypeName(EntityHandle handle)
    {
        switch (handle.Kind)
        {
            case HandleKind.TypeDefinition when _metadata.GetTypeDefinition((TypeDefinitionHandle)handle) is var type:
                return Qualify(type.IsNested ? type.GetDeclaringType() : null, type.Namespace, type.Name);
            case HandleKind.TypeReference when _metadata.GetTypeReference((TypeReferenceHandle)handle) is var type:
                return Qualify(
                    type.ResolutionScope.Kind == HandleKind.TypeReference ? type.ResolutionScope : null,
                    type.Namespace,
                    type.Name
                );
            case HandleKind.TypeSpecification
                when _metadata.GetBlobReader(_metadata.GetTypeSpecification((TypeSpecificationHandle)handle).Signature)
                    is var signature:
                return
                    signature.ReadSignatureTypeCode() == SignatureTypeCode.GenericTypeInstance
                    && signature.ReadSignatureTypeCode() == SignatureTypeCode.TypeHandle
                    ? TypeName(signature.ReadTypeHandle())
                    : "";
            default:
                return "";
        }

        string Qualify(EntityHandle? outer, StringHandle space, StringHandle name) =>
            (
                outer is not null ? $"{TypeName(outer.Value)}+"
                : space.IsNil ? ""
                : $"{_metadata.GetString(space)}."
            ) + _metadata.GetString(name);
    }

    private static MethodDefinitionHandle Handle(int token) => MetadataTokens.MethodDefinitionHandle(token & 0xFFFFFF);

    // The service's files must stay free to be replaced while they are read.
    private static FileStream OpenShared(string path) =>
        new(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete);

    private static T? Try<T>(Func<T> read)
    {
        try
        {
            return read();
        }
        catch (Exception fault)
            when (fault
                    is BadImageFormatException
                        or InvalidOperationException
                        or IOException
                        or UnauthorizedAccessException
            )
        {
            return default;
        }
    }
}
