using System.Text;
using System.Text.RegularExpressions;
using AsyncBench.Diagnostics.Stacks;

namespace AsyncBench.Diagnostics.Sources.Files;

/// <summary>A method as a tool printed it.</summary>
/// <param name="Assembly">Null where the tool prints none.</param>
/// <param name="Line">The file and line, where the tool printed them.</param>
internal sealed partial record WrittenFrame(string? Assembly, string Type, string Method, string? Line)
{
    public static readonly WrittenFrame NativeCall = new(null, "ILStubClass", "IL_STUB_PInvoke", null);
    public static readonly WrittenFrame Unknown = new(null, "", Frame.Unknown.Method, null);

    /// <summary>Null if it names no method.</summary>
    /// <param name="text">Such as <c>Shop.Orders`1[[System.__Canon, mscorlib]].Load(Int32)</c>.</param>
    public static WrittenFrame? Parse(string? assembly, string text, string? line)
    {
        var name = WithoutArguments(text);
        var constructor = name.IndexOf("..", StringComparison.Ordinal);
        var typeEnd = constructor >= 0 ? constructor : name.LastIndexOf('.');
        if (typeEnd <= 0 || typeEnd == name.Length - 1 || name.Contains(' '))
        {
            return null;
        }

        var type = ImplementedInterface().Replace(name[..typeEnd], "");
        var method = name[(typeEnd + 1)..];
        if (method.StartsWith("IL_STUB_", StringComparison.Ordinal))
        {
            return NativeCall with { Method = method };
        }

        return new WrittenFrame(assembly, type == "DynamicClass" ? "dynamicClass" : type, method, line);
    }

    private static string WithoutArguments(string text)
    {
        var name = new StringBuilder();
        var depth = 0;
        foreach (var character in text.TakeWhile(character => character != '(' || depth > 0))
        {
            depth += character == '[' ? 1 : 0;
            if (depth == 0)
            {
                name.Append(character);
            }

            depth -= character == ']' && depth > 0 ? 1 : 0;
        }

        return name.ToString().Trim();
    }

    // An explicit implementation is printed as in DbCommand.System.Data.IDbCommand.ExecuteReader.
    [GeneratedRegex(@"\.(System|Microsoft)(\.\w+)*\.I[A-Z]\w+\z", RegexOptions.NonBacktracking)]
    private static partial Regex ImplementedInterface();
}
