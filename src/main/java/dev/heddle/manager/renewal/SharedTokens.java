package dev.heddle.manager.renewal;

import dev.heddle.dispatch.Dispatcher;
import dev.heddle.manager.runtime.DeadlineTimer;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Renews each token for as long as any application holds it, and cancels it after the last. */
final class SharedTokens {
    private static final Logger LOG = LoggerFactory.getLogger(SharedTokens.class);
    private static final int CANCEL_TRIES = 10;

    private final Dispatcher dispatcher;
    private final TokenIssuers issuers;
    private final RenewalSettings settings;
    private final IssuerCalls calls;
    private final Map<String, Shared> byId = new HashMap<>();

    SharedTokens(Dispatcher dispatcher, TokenIssuers issuers, RenewalSettings settings, IssuerCalls calls) {
        this.dispatcher = dispatcher;
        this.issuers = issuers;
        this.settings = settings;
        this.calls = calls;
    }

    /** @param holder runs after each try to renew the token */
    Shared hold(RenewableToken token, String user, boolean mayCancel, Runnable holder) {
        Shared shared = byId.computeIfAbsent(token.id(), first -> new Shared(token, user));
        shared.mayCancel &= mayCancel;
        if (shared.holders.add(holder) && shared.holders.size() == 1) {
            shared.renew();
        }
        return shared;
    }

    final class Shared {
        private final RenewableToken token;
        private final String user;
        private final Set<Runnable> holders = new LinkedHashSet<>();
        private final DeadlineTimer next = new DeadlineTimer(dispatcher);
        private boolean mayCancel = true;
        private @Nullable Instant expiry;
        private IssuerCalls.@Nullable Failure failure;
        private int failures;

        private Shared(RenewableToken token, String user) {
            this.token = token;
            this.user = user;
        }

        RenewableToken token() {
            return token;
        }

        boolean wasRenewed() {
            return expiry != null;
        }

        /** That of the last try. */
        IssuerCalls.@Nullable Failure failure() {
            return failure;
        }

        /** @param cancel false if the token is only to run out, since nodes may still be using it */
        void release(Runnable holder, boolean cancel) {
            if (holders.remove(holder) && holders.isEmpty()) {
                byId.remove(token.id());
                next.cancel();
                // A service checks a token's password at a renewal, but not at a cancellation. So a made-up copy of
                // another user's token must not get this far.
                if (cancel && mayCancel && wasRenewed()) {
                    cancel(1);
                }
            }
        }

        private void renew() {
            calls.make(
                    user,
                    token.service(),
                    () -> !holders.isEmpty(),
                    () -> issuers.renew(token),
                    this::renewed,
                    this::failed);
        }

        private void renewed(Instant until) {
            boolean extendable = (expiry == null || until.isAfter(expiry))
                    && (token.maxDate() == null || until.isBefore(token.maxDate()));
            expiry = until;
            failure = null;
            failures = 0;
            if (extendable && !holders.isEmpty()) {
                next.setIn(settings.halfOf(Duration.between(dispatcher.clock().wallTime(), until)), this::renew);
            }
            List.copyOf(holders).forEach(Runnable::run);
        }

        private void failed(IssuerCalls.Failure why) {
            failure = why;
            if (failures++ == 0 || why.isFinal()) {
                LOG.warn("Cannot renew {}'s {}: {}", user, token, why.message());
            }
            if (!why.isFinal() && !holders.isEmpty()) {
                next.setIn(settings.retryMs(failures), this::renew);
            }
            List.copyOf(holders).forEach(Runnable::run);
        }

        private void cancel(int tries) {
            Callable<Boolean> cancel = () -> {
                issuers.cancel(token);
                return true;
            };
            calls.make(user, token.service(), () -> !byId.containsKey(token.id()), cancel, done -> {}, why -> {
                if (why.isFinal() || tries == CANCEL_TRIES) {
                    LOG.info("Cannot cancel {}'s {}, so it is left to expire: {}", user, token, why.message());
                } else {
                    next.setIn(settings.retryMs(tries), () -> cancel(tries + 1));
                }
            });
        }
    }
}
