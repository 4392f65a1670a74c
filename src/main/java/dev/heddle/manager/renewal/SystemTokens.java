package dev.heddle.manager.renewal;

import dev.heddle.manager.runtime.DeadlineTimer;
import dev.heddle.manager.runtime.RMContext;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gets HDFS tokens for one application's user: when it has none, and each time the last ones are about to run out. */
final class SystemTokens {
    private final RMContext context;
    private final Renewers renewers;
    private final String user;
    private final Duration lead;
    private final Consumer<String> publish;
    private final Runnable changed;
    private final DeadlineTimer next;
    private List<SharedTokens.Shared> held = List.of();
    private boolean awaited;
    private boolean closed;
    private IssuerCalls.@Nullable Failure failure;
    private int failures;

    /** @param publish takes each new token file */
    SystemTokens(
            RMContext context,
            Renewers renewers,
            String user,
            Duration lead,
            Consumer<String> publish,
            Runnable changed) {
        this.context = context;
        this.renewers = renewers;
        this.user = user;
        this.lead = lead;
        this.publish = publish;
        this.changed = changed;
        this.next = new DeadlineTimer(context.dispatcher());
    }

    void follow(List<RenewableToken> own) {
        if (own.stream().noneMatch(RenewableToken::isOfHdfs)) {
            awaited = true;
            obtain();
        } else {
            firstEnd(own).ifPresent(end -> next.setAt(end.minus(lead), this::obtain));
        }
    }

    /** Whether the application has no HDFS token at all yet. */
    boolean isAwaited() {
        return awaited;
    }

    IssuerCalls.@Nullable Failure failure() {
        return failure;
    }

    List<SharedTokens.Shared> held() {
        return held;
    }

    void close() {
        closed = true;
        next.cancel();
        held.forEach(token -> token.release(changed, true));
    }

    private void obtain() {
        TokenIssuers issuers = renewers.issuers();
        renewers.calls()
                .make(
                        user,
                        issuers.fileSystem(),
                        () -> !closed,
                        () -> issuers.obtain(user),
                        this::obtained,
                        this::failed);
    }

    private void obtained(String tokenFile) {
        if (closed) {
            return;
        }
        List<RenewableToken> tokens = renewers.issuers().read(tokenFile);
        awaited = false;
        failure = null;
        failures = 0;
        held.forEach(token -> token.release(changed, false));
        held = tokens.stream()
                .map(token -> renewers.tokens().hold(token, user, true, changed))
                .toList();
        if (!tokens.isEmpty()) {
            publish.accept(tokenFile);
        }
        // Where a token's whole life is shorter than the lead, it is still used for half of it.
        firstEnd(tokens)
                .map(end -> Duration.between(context.now(), end))
                .ifPresent(left -> next.setIn(
                        Math.max(
                                left.minus(lead).toMillis(), renewers.settings().halfOf(left)),
                        this::obtain));
        changed.run();
    }

    /** A refusal is tried again too, since an administrator can grant the right meanwhile. */
    private void failed(IssuerCalls.Failure why) {
        if (!closed) {
            failure = why;
            next.setIn(renewers.settings().retryMs(++failures), this::obtain);
            changed.run();
        }
    }

    private static Optional<Instant> firstEnd(List<RenewableToken> tokens) {
        return tokens.stream()
                .filter(RenewableToken::isOfHdfs)
                .map(RenewableToken::maxDate)
                .filter(Objects::nonNull)
                .min(Comparator.naturalOrder());
    }
}
