using System.Text.Json;
using AsyncBench.Common;

namespace AsyncBench.Diagnostics.Sources.Symbols;

/// <summary>Opens the files of another process: on its disk, or inside its single-file program.</summary>
/// <param name="localPath">Where one of the process's files is found from here.</param>
/// <param name="program">The process's executable; null where that is not known.</param>
internal sealed class ProcessFiles(Func<string, string> localPath, string? program)
{
    private readonly Lazy<Bundle?> _bundle = new(() => program is null ? null : Bundle.Open(localPath(program)));

    /// <summary>For a process that has ended. A path in its file may not lead to a network share.</summary>
    public static ProcessFiles OnThisMachine =>
        new(path => path is ['/' or '\\', '/' or '\\', ..] ? "" : path, program: null);

    /// <summary>The service's files must stay free to be replaced while they are read.</summary>
    public static FileStream OpenShared(string path) =>
        new(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete);

    /// <summary>Null where the file is damaged, or is no longer the one that the process loaded.</summary>
    public static T? IfReadable<T>(Func<T?> read)
        where T : class
    {
        try
        {
            return read();
        }
        catch (Exception fault) when (IsDamage(fault) || FileErrors.Matches(fault))
        {
            return null;
        }
    }

    /// <summary>The process may run on another system than this one, so a path may have either separator.</summary>
    public static string NameOf(string path) => path.Split('/', '\\')[^1];

    /// <summary>Null if the file is out of reach.</summary>
    /// <param name="path">As the process has it. A bundled file's is its name, or one beside the program.</param>
    public Stream? Open(string path) =>
        IfReadable(() =>
        {
            var local = localPath(Path.Combine(Path.GetDirectoryName(program) ?? "", path));
            return File.Exists(local) && new FileInfo(local).Length > 0
                ? OpenShared(local)
                : _bundle.Value?.Read(NameOf(path));
        });

    private static bool IsDamage(Exception fault) =>
        fault is BadImageFormatException or InvalidOperationException or InvalidDataException or JsonException;
}
