package dev.heddle.manager.renewal;

import dev.heddle.api.Durations;
import dev.heddle.api.Reason;
import dev.heddle.api.YarnOptions;
import dev.heddle.manager.app.AppOutcome;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.runtime.DeadlineTimer;
import dev.heddle.manager.runtime.RMContext;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One application's tokens, and what their state means for it. A new application waits until each has been renewed
 * once, and fails if one is refused. After that a failure is only reported, since the application may have other tokens.
 */
final class AppTokens {
    static final int MAX_TOKENS = 100;
    private static final String WAITS = "TOKEN_RENEWAL";
    private static final String FAILED = "TOKEN_FAILED";
    private static final String CHECK_SERVICE =
            "check that the service runs, and that the server's copy of the site's files has its address";

    /** @param step what has not been done, as in "renew its token" */
    private record Trouble(String step, IssuerCalls.@Nullable Failure failure) {
        boolean refused() {
            return failure != null && failure.refused();
        }

        /** The application may well end before such a token expires, so it is let run. */
        boolean unsupported() {
            return failure != null && failure.unsupported();
        }

        @Override
        public String toString() {
            return failure == null
                    ? "the server is waiting for an answer, to " + step
                    : "the server cannot " + step + ": " + failure.message();
        }
    }

    private final RMContext context;
    private final Renewers renewers;
    private final Runnable review = this::review;
    private final List<SharedTokens.Shared> own = new ArrayList<>();
    private final Set<String> noted = new HashSet<>();
    private final DeadlineTimer deadline;

    /** Null once it has ended, so that it is not kept in memory for as long as its tokens. */
    private @Nullable RMApp app;

    private @Nullable SystemTokens system;
    private boolean holds;
    private long endCommit;

    AppTokens(RMContext context, Renewers renewers, RMApp app) {
        this.context = context;
        this.renewers = renewers;
        this.app = app;
        this.deadline = new DeadlineTimer(context.dispatcher());
    }

    /** @param publish takes each token file that the server gets for the application's user */
    void start(RMApp started, List<RenewableToken> tokens, boolean isNew, Consumer<String> publish) {
        RenewalSettings settings = renewers.settings();
        YarnOptions options = started.spec().yarn();
        boolean mayCancel = settings.alwaysCancel() || (options != null && !options.keepTokens());
        tokens.stream()
                .filter(RenewableToken::hasRenewer)
                .forEach(token -> own.add(renewers.tokens().hold(token, started.user(), mayCancel, review)));
        Duration lead = settings.replaceBefore();
        if (lead != null) {
            system = new SystemTokens(context, renewers, started.user(), lead, publish, review);
            system.follow(tokens);
        }
        Optional<Trouble> awaited = isNew ? awaited().findFirst() : Optional.empty();
        if (awaited.isPresent()) {
            holds = true;
            started.awaitTokens(reason(awaited.get()));
            // A token that it shares may have been refused already, and it can fail only once it has been started.
            deadline.setIn(0, () -> {
                deadline.setIn(settings.patience().toMillis(), this::giveUp);
                review();
            });
        }
    }

    void appEnded(Runnable released) {
        app = null;
        endCommit = context.journal().commitSequence();
        keepAlive(released);
    }

    /** Does nothing while the application lives. */
    void keepAlive(Runnable released) {
        if (app == null) {
            releaseIn(renewers.settings().keepAfterEnd().toMillis(), released);
        }
    }

    /** A crash could bring back an application whose end is not stored yet. */
    private void releaseIn(long delayMs, Runnable released) {
        deadline.setIn(delayMs, () -> {
            if (!context.journal().isDurable(endCommit)) {
                releaseIn(renewers.settings().retryMs(1), released);
                return;
            }
            own.forEach(token -> token.release(review, true));
            if (system != null) {
                system.close();
            }
            released.run();
        });
    }

    private void review() {
        RMApp open = app;
        if (open == null || !open.isOpen()) {
            return;
        }
        if (holds) {
            Optional<Trouble> refusal = awaited().filter(Trouble::refused).findFirst();
            Optional<Trouble> awaited = awaited().findFirst();
            if (refusal.isPresent()) {
                open.end(AppOutcome.failed(
                        FAILED,
                        refusal.get().toString(),
                        "submit it again with new tokens, whose renewer is yarn.resourcemanager.principal"));
                return;
            }
            if (awaited.isPresent()) {
                open.awaitTokens(reason(awaited.get()));
                return;
            }
            holds = false;
            deadline.cancel();
        }
        List<Trouble> troubles = failing().toList();
        noted.retainAll(troubles.stream().map(Trouble::step).toList());
        for (Trouble trouble : troubles) {
            if (noted.add(trouble.step())) {
                open.timeline().noteDetail(FAILED, trouble.toString(), null);
            }
        }
        open.reportTokens(troubles.isEmpty() ? null : reason(troubles.get(0)));
    }

    private void giveUp() {
        RMApp open = app;
        if (open != null) {
            String waited = "after " + Durations.format(renewers.settings().patience()) + ", ";
            awaited()
                    .findFirst()
                    .ifPresent(trouble -> open.end(
                            AppOutcome.failed(FAILED, waited + trouble, CHECK_SERVICE + "; then submit it again")));
        }
    }

    private Stream<Trouble> awaited() {
        return Stream.concat(
                        own.stream()
                                .filter(token ->
                                        !token.wasRenewed() || troubleOf(token).refused())
                                .map(AppTokens::troubleOf),
                        Stream.ofNullable(system)
                                .filter(SystemTokens::isAwaited)
                                .map(this::troubleOf))
                .filter(trouble -> !trouble.unsupported());
    }

    /** It is no trouble that a token has run out at the end of its life. */
    private Stream<Trouble> failing() {
        Stream<Trouble> renewals = Stream.concat(
                        own.stream(), Stream.ofNullable(system).flatMap(tokens -> tokens.held().stream()))
                .filter(token -> {
                    Instant end = token.token().maxDate();
                    return end == null || end.isAfter(context.now());
                })
                .map(AppTokens::troubleOf);
        return Stream.concat(renewals, Stream.ofNullable(system).map(this::troubleOf))
                .filter(trouble -> trouble.failure() != null);
    }

    private static Trouble troubleOf(SharedTokens.Shared token) {
        return new Trouble("renew its " + token.token(), token.failure());
    }

    private Trouble troubleOf(SystemTokens tokens) {
        return new Trouble("get its user's tokens from " + renewers.issuers().fileSystem(), tokens.failure());
    }

    private static Reason reason(Trouble trouble) {
        return new Reason(
                WAITS,
                trouble.toString(),
                trouble.refused() || trouble.unsupported()
                        ? "nothing, if it ends in time or has other tokens; otherwise remove the cause, and submit it again"
                        : CHECK_SERVICE);
    }
}
