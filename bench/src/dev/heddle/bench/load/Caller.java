package dev.heddle.bench.load;

/** One who makes one call at a time, when it is due. A {@link Switchboard} carries the calls. */
public interface Caller {
    record Post(String path, String json) {}

    /** The {@link System#nanoTime} of its next call. It changes only when a call ends. */
    long dueNanos();

    Post next();

    /** @param retryAfterSeconds zero if the server named none */
    void answered(int status, int retryAfterSeconds, Reply reply);

    /** The connection could not be made, or broke. */
    void unanswered();
}
