namespace AsyncBench.Diagnostics.Sources.Symbols;

/// <summary>A method in an assembly's file.</summary>
internal sealed record FileMethod(AssemblyFile File, int Token);

/// <summary>The files of a process's assemblies, each opened when it is first needed.</summary>
internal sealed class AssemblyFiles(SymbolTable symbols, ProcessFiles processFiles) : IDisposable
{
    private readonly ILookup<string, string> _pathsByName = symbols.Modules.Values.ToLookup(NameOf);
    private readonly Dictionary<string, AssemblyFile?> _files = [];

    public static string NameOf(string path)
    {
        var file = ProcessFiles.NameOf(path);
        return file.EndsWith(".dll", StringComparison.OrdinalIgnoreCase) ? file[..^4] : file;
    }

    /// <summary>Null if the file is out of reach, or has been built again since the process loaded it.</summary>
    public AssemblyFile? Open(string path)
    {
        if (!_files.TryGetValue(path, out var file))
        {
            file = AssemblyFile.Open(path, processFiles);
            if (symbols.PdbIds.TryGetValue(path, out var pdbId) && file?.IsBuiltWith(pdbId) == false)
            {
                file.Dispose();
                file = null;
            }

            _files[path] = file;
        }

        return file;
    }

    public IEnumerable<AssemblyFile> Named(string assembly) =>
        _pathsByName[assembly].Select(Open).OfType<AssemblyFile>();

    public bool IsTestProject(string assembly) =>
        Named(assembly).Any(file => file.References.Any(Ownership.IsTestFramework));

    /// <summary>A method's overloads in the application and its libraries.</summary>
    public IEnumerable<FileMethod> Find(string methodId) =>
        _pathsByName
            .Where(assembly => !Ownership.IsFramework(assembly.Key))
            .SelectMany(assembly => Named(assembly.Key))
            .SelectMany(file => file.Find(methodId), (file, token) => new FileMethod(file, token));

    public void Dispose()
    {
        foreach (var file in _files.Values)
        {
            file?.Dispose();
        }
    }
}
