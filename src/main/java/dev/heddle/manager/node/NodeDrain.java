package dev.heddle.manager.node;

import dev.heddle.api.Drain;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Node;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.node.RMNode.Trigger;
import dev.heddle.manager.runtime.DeadlineTimer;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.scheduler.state.NodeSpec;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Drains one node: keeps the order, if there is one, begins at its time, and stops the containers at its deadline. */
final class NodeDrain {
    /** A time this far in the past means now. An earlier one is more likely a wrong date. */
    private static final Duration MAX_LATENESS = Duration.ofMinutes(5);

    /** The reason of a drain that the host lists have caused, and that ends when they admit the node again. */
    private static final String DECOMMISSIONING = "the host lists exclude it";

    private final RMContext context;
    private final RMNode node;
    private final DeadlineTimer timer;
    private @Nullable Drain order;

    NodeDrain(RMContext context, RMNode node) {
        this.context = context;
        this.node = node;
        this.timer = new DeadlineTimer(context.dispatcher());
    }

    void request(String user, DrainRequest request) {
        Drain amended = amended(user, request);
        if (!amended.equals(order)) {
            replace(amended);
            if (node.state() == Node.State.DRAINING) {
                node.tellMasters();
            }
            node.amend(hasBegun() ? Trigger.DRAIN : Trigger.UPDATE);
        }
    }

    void cancel() {
        if (order != null) {
            Trigger trigger = hasBegun() ? Trigger.RESUME : Trigger.UPDATE;
            replace(null);
            node.amend(trigger);
        }
    }

    /** An earlier drain keeps its reason, and so outlasts the decommissioning. */
    void decommission(String user, @Nullable Duration timeout) {
        request(user, new DrainRequest(timeout, order == null ? DECOMMISSIONING : null));
    }

    void cancelDecommissioning() {
        if (order != null && order.reason().equals(DECOMMISSIONING)) {
            cancel();
        }
    }

    void stopContainers() {
        String why = "node " + node.id() + " was " + describe(true);
        node.containers().forEach(container -> container.stop(ExitReason.DRAINED, why));
    }

    private void replace(@Nullable Drain next) {
        set(next);
        node.containers().forEach(RMContainer::reviewWarning);
    }

    /**
     * The order after applying the request. Repeating a timeout keeps the deadline, so a retry is harmless.
     *
     * @throws ProblemException 400 for a time that is past or too far ahead, 409 for a later one if the drain has begun
     */
    private Drain amended(String user, DrainRequest request) {
        Instant now = context.now();
        Instant startsAt = laterStart(request, now);
        Drain old = order != null ? order : new Drain(user, "", now, null, null, null);
        String reason = Objects.requireNonNullElse(request.reason(), old.reason());
        Duration timeout = request.timeout() != null ? request.timeout() : old.timeout();
        if (Objects.equals(timeout, old.timeout()) && Objects.equals(startsAt, old.startsAt())) {
            return reason.equals(old.reason())
                    ? old
                    : new Drain(user, reason, old.since(), timeout, old.deadline(), startsAt);
        }
        Instant deadline = timeout == null
                ? null
                : Objects.requireNonNullElse(startsAt, now).plus(timeout);
        return new Drain(user, reason, hasBegun() ? old.since() : now, timeout, deadline, startsAt);
    }

    /** Null if the request means now. */
    private @Nullable Instant laterStart(DrainRequest request, Instant now) {
        Instant at = request.after() != null ? now.plus(request.after()) : request.at();
        if (at == null || (order != null && hasBegun() && at.equals(order.since()))) {
            return null;
        }
        if (at.isBefore(now.minus(MAX_LATENESS)) || at.isAfter(now.plus(DrainRequest.MAX_DELAY))) {
            throw ProblemException.invalid(
                    "at is " + at + ", but must be within the next 365 days; the server's time is " + inSeconds(now)
                            + ". Leave it out to drain now");
        }
        if (at.isAfter(now) && hasBegun()) {
            throw ProblemException.conflict("the node is already " + describe(true)
                    + ". A later drain would put it back into service; to do that, resume it first");
        }
        return at.isAfter(now) ? at : null;
    }

    void set(@Nullable Drain order) {
        this.order = order;
        timer.cancel();
        if (order != null && order.startsAt() != null) {
            Drain begun =
                    new Drain(order.by(), order.reason(), order.startsAt(), order.timeout(), order.deadline(), null);
            timer.setAt(order.startsAt(), () -> {
                set(begun);
                node.amend(Trigger.DRAIN);
            });
        } else if (order != null && order.deadline() != null) {
            timer.setAt(order.deadline(), this::stopContainers);
        }
    }

    @Nullable
    Drain order() {
        return order;
    }

    boolean hasBegun() {
        return order != null && order.startsAt() == null;
    }

    boolean isAhead() {
        return order != null && order.startsAt() != null;
    }

    /** On the monotonic clock; {@link NodeSpec#NO_DRAIN} unless a drain is ahead. */
    long startsAtMs() {
        return isAhead() ? timer.atMs() : NodeSpec.NO_DRAIN;
    }

    @Nullable
    Instant deadline() {
        return order == null ? null : order.deadline();
    }

    /** Like {@code drained by ada: new disk}. */
    String describe(boolean done) {
        Drain drain = Objects.requireNonNull(order);
        String reason = drain.reason().isEmpty() ? "" : ": " + drain.reason();
        if (drain.startsAt() != null) {
            return "to be drained by " + drain.by() + " at " + inSeconds(drain.startsAt()) + reason;
        }
        Instant deadline = done ? null : drain.deadline();
        return (done ? "drained by " : "being drained by ")
                + drain.by()
                + (deadline == null ? "" : " until " + inSeconds(deadline))
                + reason;
    }

    private static Instant inSeconds(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS);
    }
}
