package dev.heddle.server.limits;

import dev.heddle.api.AuditEntry;
import dev.heddle.api.Problem;
import dev.heddle.manager.access.Caller;
import java.time.InstantSource;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentLruCache;

/** Passes refused attempts on to the audit log at a bounded rate, and sums up the rest in one later entry. */
final class RefusalLog {
    static final int BURST_OF_ONE = 20;
    static final int BURST_OF_ALL = 200;

    /** The time in which an empty token bucket refills. */
    private static final double REFILL_SECONDS = 120;

    private static final int MAX_SOURCES = 10_000;

    interface Sink {
        void write(String user, String action, @Nullable String target, String detail);
    }

    private final Sink sink;
    private final InstantSource clock;
    private final Executor later;
    private final ConcurrentLruCache<String, TokenBucket> sources =
            new ConcurrentLruCache<>(MAX_SOURCES, source -> bucket(BURST_OF_ONE));

    /** Separate buckets, so that unauthenticated callers cannot crowd users' refusals out of the log. */
    private final TokenBucket users;

    private final TokenBucket anonymous;
    private long omitted;
    private String lastOmitted = "";

    RefusalLog(Sink sink, InstantSource clock, Executor later) {
        this.sink = sink;
        this.clock = clock;
        this.later = later;
        users = bucket(BURST_OF_ALL);
        anonymous = bucket(BURST_OF_ALL);
    }

    /** Only the status is kept, since an error's detail may quote the request, and so a secret. */
    private static String why(int status) {
        return status + " " + Problem.of(status, "", "").title();
    }

    void refused(@Nullable Caller caller, String address, String action, @Nullable String target, int status) {
        String why = why(status);
        refused(
                caller == null ? null : caller.user(),
                address,
                action,
                target,
                caller == null ? why : caller.withRealUser(why));
    }

    synchronized void refused(
            @Nullable String user, String address, String action, @Nullable String target, String why) {
        long nowMs = clock.millis();
        String source = user == null ? "address " + address : "user " + user;
        if (sources.get(source).spend(1, nowMs) && (user == null ? anonymous : users).spend(1, nowMs)) {
            sink.write(user == null ? AuditEntry.STRANGER : user, action, target, why + "; from " + address);
            return;
        }
        lastOmitted = source;
        if (omitted++ == 0) {
            later.execute(this::sumUp);
        }
    }

    private synchronized void sumUp() {
        sink.write(
                AuditEntry.SERVER, AuditEntry.OMITTED, null, omitted + " more refusals, the last for " + lastOmitted);
        omitted = 0;
    }

    private TokenBucket bucket(int burst) {
        return new TokenBucket(burst / REFILL_SECONDS, burst, clock.millis());
    }
}
