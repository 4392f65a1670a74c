package dev.heddle.server.limits;

import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.Caller;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The limits and the audit of refusals, for calls that do not come over HTTP. They share the accounts of those that do. */
@Component
public record CallLimits(RequestLimiter limiter, ParsingMemory.Shares parsing, RefusalLog log) {
    /** A body up to this size costs nothing. */
    public static final int FREE_BODY_BYTES = RequestLimiter.FREE_BODY_BYTES;

    /** The memory of one call's body, from its arrival to the end of the call. */
    public interface Body {
        /** Waits for the memory that its parsed form needs, or throws a 503. */
        void beforeParsing();

        /** Call it once. */
        void release();
    }

    /** Runs the call, or throws a 429 if its caller is over a limit. */
    public <T> T within(Caller caller, String address, @Nullable String ownerOfMaster, Supplier<T> call) {
        RequestLimiter.Permit permit = limiter.admitWithoutThread(LimitKey.of(caller, address, ownerOfMaster));
        try {
            return call.get();
        } finally {
            permit.close();
        }
    }

    /** Counts a body that has arrived, or throws a 429 or a 503. {@code caller} is null if it may not call. */
    public Body hold(@Nullable Caller caller, String address, int bytes) {
        LimitKey key =
                caller == null ? new LimitKey(LimitKey.Kind.ANONYMOUS, address) : LimitKey.of(caller, address, null);
        Runnable releaseBytes = limiter.holdBody(key, bytes);
        ParsingMemory.Reservation parsed = parsing.newReservation(key);
        parsed.noteBinary(bytes);
        return new Body() {
            @Override
            public void beforeParsing() {
                parsed.enter();
            }

            @Override
            public void release() {
                parsed.leave();
                releaseBytes.run();
            }
        };
    }

    /** Counts a call that authentication has refused, and throws a 429 if the address has sent too many. */
    public void countAnonymous(String address) {
        limiter.countAnonymous(address);
    }

    /** Writes a change that was refused through its caller's fault to the audit log. */
    public void refused(
            @Nullable Caller caller, String address, String action, @Nullable String target, ProblemException refusal) {
        if (refusal.status() / 100 == 4) {
            log.refused(caller, address, action, target, refusal.status());
        }
    }
}
