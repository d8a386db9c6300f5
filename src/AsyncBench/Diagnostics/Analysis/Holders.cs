namespace AsyncBench.Diagnostics.Analysis;

/// <summary>
/// Finds the thread that probably holds what another waits for. No trace records a lock's owner, so this goes by the
/// stacks.
/// </summary>
internal static class Holders
{
    public static Sighting? Find(CallStack waiting, IReadOnlyList<Sighting> threads)
    {
        if (waiting.Wait.Kind is not (WaitKind.Lock or WaitKind.Unclear) && waiting.Wait.Name != "SemaphoreSlim.Wait")
        {
            return null;
        }

        // The taker is the method with the lock statement, which for a Lazy<T> is the runtime's own.
        var taker = waiting.Frames.FirstOrDefault(frame =>
            frame.Id.StartsWith("System.Lazy.", StringComparison.Ordinal) || frame == waiting.Waiter
        );
        var others = threads
            .Where(other => other.Stack.Site != waiting.Site && !other.Stack.IsIdleWorker && other.Stack.IsReadable)
            .ToList();
        Func<Frame, bool>[] clues =
            waiting.Wait == Waits.Native
                ? [frame => frame.Method == ".cctor", frame => frame.Id == taker?.Id && frame.Owner == Owner.Framework]
                :
                [
                    frame => frame.Id == taker?.Id && frame.IsInsideLock != false,
                    frame => frame.WrittenType == taker?.WrittenType && frame.IsInsideLock == true,
                    frame =>
                        frame is { Owner: Owner.Application, IsInsideLock: true } && taker?.Owner == Owner.Application,
                    frame =>
                        frame.WrittenType == taker?.WrittenType
                        && frame is { Owner: Owner.Application, IsInsideLock: null }
                        && !Frame.IsMain(frame.Method),
                ];

        // Among several, one that is slow for a reason is likelier than one that is passing through.
        return clues
            .SelectMany(clue =>
                others
                    .Where(other => other.Stack.Frames.Any(clue))
                    .OrderBy(other => other.Stack.Wait.Kind != WaitKind.Certain)
            )
            .Cast<Sighting?>()
            .FirstOrDefault();
    }
}
