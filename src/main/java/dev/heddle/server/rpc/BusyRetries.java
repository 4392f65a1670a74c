package dev.heddle.server.rpc;

import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Repeats a call that the server is too busy for, while its caller waits. Hadoop's clients would repeat it too, but only
 * after 30 s, since their protocol has no Retry-After.
 */
public final class BusyRetries {
    /** With one more try, it is still well within the time for which Hadoop's clients wait for a reply. */
    static final Duration PATIENCE = Duration.ofSeconds(20);

    private static final long FIRST_PAUSE_MS = 5;
    private static final long LONGEST_PAUSE_MS = 500;

    private BusyRetries() {}

    static <T> T run(Supplier<Duration> age, Supplier<T> call) {
        return runWhile(() -> age.get().compareTo(PATIENCE) < 0, call);
    }

    /** Throws the last refusal once the call is no longer {@code wanted}. */
    public static <T> T runWhile(BooleanSupplier wanted, Supplier<T> call) {
        for (long pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
            try {
                return call.get();
            } catch (ProblemException refusal) {
                if (!refusal.isBusy()
                        || refusal.code().equals(Problem.STANDBY)
                        || !wanted.getAsBoolean()
                        || !pause(pauseMs)) {
                    throw refusal;
                }
            }
        }
    }

    /** Of random length, so that those who were refused together do not return together. False if the port closes. */
    private static boolean pause(long mostMs) {
        try {
            Thread.sleep(ThreadLocalRandom.current().nextLong(mostMs / 2, mostMs + 1));
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
