package dev.heddle.manager.renewal;

import dev.heddle.api.Durations;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.manager.runtime.DeadlineTimer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Bounds the calls to the issuers, in number and in time. A service that hangs
 * holds a few threads and no other service's calls, and a user who names many such services holds only their own.
 */
final class IssuerCalls {
    static final int PER_SERVICE = 8;
    private static final int PER_USER = 32;
    private static final int PER_USER_AND_SERVICE = 4;
    private static final int MAX_MESSAGE_LENGTH = 500;

    record Failure(String message, boolean refused, boolean unsupported) {
        /** Whether another try is of no use. */
        boolean isFinal() {
            return refused || unsupported;
        }

        static Failure of(Throwable thrown) {
            String line = Objects.requireNonNullElse(thrown.getMessage(), thrown.toString())
                    .lines()
                    .findFirst()
                    .orElse("");
            return new Failure(
                    line.substring(0, Math.min(line.length(), MAX_MESSAGE_LENGTH)),
                    thrown instanceof TokenIssuers.Refused,
                    thrown instanceof TokenIssuers.Unsupported);
        }
    }

    private final Dispatcher dispatcher;
    private final Duration timeout;
    private final IssuerThreads threads;
    private final CallSlots<List<String>> pairs = new CallSlots<>(PER_USER_AND_SERVICE);
    private final CallSlots<String> users = new CallSlots<>(PER_USER);
    private final CallSlots<String> services = new CallSlots<>(PER_SERVICE);

    IssuerCalls(Dispatcher dispatcher, Duration timeout, IssuerThreads threads) {
        this.dispatcher = dispatcher;
        this.timeout = timeout;
        this.threads = threads;
    }

    /** The call is dropped if it is no longer {@code wanted} when its turn comes. */
    <T> void make(
            String user,
            String service,
            BooleanSupplier wanted,
            Callable<T> work,
            Consumer<T> answered,
            Consumer<Failure> failed) {
        List<String> pair = List.of(user, service);
        Call call = new Call(() -> {
            services.leave(service);
            users.leave(user);
            pairs.leave(pair);
        });
        pairs.enter(
                pair,
                () -> users.enter(
                        user,
                        () -> services.enter(service, () -> {
                            if (wanted.getAsBoolean()) {
                                call.start(work, answered, failed);
                            } else {
                                call.drop();
                            }
                        })));
    }

    private final class Call {
        private final Runnable leave;
        private final DeadlineTimer deadline = new DeadlineTimer(dispatcher);
        private boolean over;

        Call(Runnable leave) {
            this.leave = leave;
        }

        /** From a timer, since a long line of dropped calls would otherwise overflow the stack. */
        void drop() {
            deadline.setIn(0, leave);
        }

        <T> void start(Callable<T> work, Consumer<T> answered, Consumer<Failure> failed) {
            Runnable interrupt = threads.start(
                    work,
                    result -> end(() -> answered.accept(result)),
                    thrown -> end(() -> failed.accept(Failure.of(thrown))));
            deadline.setIn(timeout.toMillis(), () -> {
                interrupt.run();
                end(() -> failed.accept(new Failure("no answer within " + Durations.format(timeout), false, false)));
            });
        }

        private void end(Runnable outcome) {
            if (!over) {
                over = true;
                deadline.cancel();
                leave.run();
                outcome.run();
            }
        }
    }
}
