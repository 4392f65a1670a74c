package dev.heddle.api;

import java.time.Duration;
import java.util.Objects;

/**
 * A warning to a task that its timeout, a preemption or a drain is about to stop it.
 *
 * @param signal {@code USR1} if null
 * @param time how long before the stop, as far as the stop is known by then
 */
public record SignalBefore(Signal signal, Duration time) {
    public SignalBefore {
        signal = Objects.requireNonNullElse(signal, Signal.USR1);
        if (signal == Signal.KILL || signal == Signal.UNKNOWN) {
            throw new IllegalArgumentException("signal must be one of HUP, INT, QUIT, USR1, USR2 and TERM");
        }
        Checks.required("time", time);
        if (time.toMillis() <= 0) {
            throw new IllegalArgumentException("time must be longer than 0s");
        }
    }
}
