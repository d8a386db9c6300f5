namespace AsyncBench.Cli.Wording;

/// <summary>A part of a summary. Every string in it is plain text, for each renderer to escape.</summary>
public sealed record Section(string Title, IReadOnlyList<Block> Blocks)
{
    /// <summary>Whether it says what the run shows. Such sections start a page.</summary>
    public bool IsFinding { get; private init; }

    public static IEnumerable<Section> Finding(string title, params IEnumerable<Block?> blocks) =>
        Of(title, blocks).Select(section => section with { IsFinding = true });

    /// <summary>The section, or none if all its blocks are null, empty, or tables without a figure.</summary>
    public static IEnumerable<Section> Of(string title, params IEnumerable<Block?> blocks)
    {
        var kept = blocks.OfType<Block>().Where(block => !IsEmpty(block)).ToList();
        return kept.Count > 0 ? [new Section(title, kept)] : [];
    }

    private static bool IsEmpty(Block block) =>
        block is Bullets { Items: [] }
        || (block is Table table && table.Rows.All(row => row.Skip(1).All(cell => cell == Text.Unknown)));
}

public abstract record Block;

public sealed record Paragraph(string Text) : Block;

public sealed record Bullets(IReadOnlyList<string> Items) : Block;

/// <summary>Lines that are shown as they are, such as a stack or a setting to paste.</summary>
public sealed record Code(IReadOnlyList<string> Lines) : Block;

/// <summary>The first column names each row, and the others hold figures.</summary>
public sealed record Table(IReadOnlyList<string> Headers, IReadOnlyList<IReadOnlyList<string>> Rows) : Block
{
    /// <summary>Whether the last column holds words instead.</summary>
    public bool EndsInText { get; init; }

    public static Table Of<T>(IEnumerable<T> rows, params (string Header, Func<T, string> Cell)[] columns)
    {
        var headers = columns.Select(column => column.Header).ToList();
        var cells = rows.Select(row => columns.Select(column => column.Cell(row)).ToList()).ToList();
        return new Table(headers, cells);
    }
}
