using System.ComponentModel;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace AsyncBench.Common.Timing;

/// <summary>
/// Sleeps on the system's finest timer. <c>Thread.Sleep</c> and <c>Task.Delay</c> count whole milliseconds on a clock
/// that ticks every 4 ms on Linux and every 15.6 ms on Windows. Create it on the thread that will sleep.
/// </summary>
public sealed partial class PreciseSleep : IDisposable
{
    private const int SetTimerSlack = 29;
    private const uint HighResolution = 0x2;
    private const uint TimerAllAccess = 0x1F0003;

    private readonly WindowsSleepPlan _windowsPlan = new();
    private readonly SafeWaitHandle? _windowsTimer;

    public PreciseSleep()
    {
        if (OperatingSystem.IsWindows())
        {
            // Windows before 10 version 1803 refuses the flag, and has only the ordinary timer.
            var flags = OperatingSystem.IsWindowsVersionAtLeast(10, 0, 17134) ? HighResolution : 0;
            _windowsTimer = CreateWaitableTimerExW(0, 0, flags, TimerAllAccess);
        }
        else if (OperatingSystem.IsLinux())
        {
            // By default Linux may wake this thread 50 µs late, to share the wake-up with other timers.
            _ = prctl(SetTimerSlack, 1, 0, 0, 0);
        }
    }

    /// <summary>
    /// Sleeps for up to <paramref name="time"/>, which is under a second. The caller checks the clock afterwards.
    /// </summary>
    public void For(TimeSpan time)
    {
        if (_windowsTimer is null)
        {
            _ = nanosleep(new Timespec(0, (nint)time.TotalNanoseconds), 0);
            return;
        }

        var onTimer = _windowsPlan.Next(Clock.Now, time);
        if (onTimer <= TimeSpan.Zero)
        {
            Thread.Yield();
            return;
        }

        // A negative due time is relative, in ticks of 100 ns.
        var dueTime = -onTimer.Ticks;
        if (!SetWaitableTimer(_windowsTimer, dueTime, period: 0, routine: 0, argument: 0, resume: false))
        {
            throw new Win32Exception();
        }

        _ = WaitForSingleObject(_windowsTimer, Timeout.Infinite);
    }

    /// <summary>Sleeps until a moment on the <see cref="Clock"/> that is under a second away.</summary>
    public void Until(TimeSpan moment)
    {
        for (var left = moment - Clock.Now; left > TimeSpan.Zero; left = moment - Clock.Now)
        {
            For(left);
        }
    }

    public void Dispose() => _windowsTimer?.Dispose();

    [LibraryImport("libc")]
    private static partial int nanosleep(in Timespec time, nint remaining);

    [LibraryImport("libc")]
    private static partial int prctl(int option, nuint value, nuint unused3, nuint unused4, nuint unused5);

    [LibraryImport("kernel32")]
    private static partial SafeWaitHandle CreateWaitableTimerExW(nint attributes, nint name, uint flags, uint access);

    [LibraryImport("kernel32", SetLastError = true)]
    [return: MarshalAs(UnmanagedType.Bool)]
    private static partial bool SetWaitableTimer(
        SafeWaitHandle timer,
        in long dueTime,
        int period,
        nint routine,
        nint argument,
        [MarshalAs(UnmanagedType.Bool)] bool resume);

    [LibraryImport("kernel32")]
    private static partial uint WaitForSingleObject(SafeWaitHandle handle, int milliseconds);

    private readonly record struct Timespec(nint Seconds, nint Nanoseconds);
}
