package dev.heddle.manager.node;

import dev.heddle.api.NodeId;
import dev.heddle.api.Suspension;
import dev.heddle.manager.runtime.DeadlineTimer;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.FailureSite;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Takes one node out of service for a time, once it has failed three pieces of work that then succeeded elsewhere, and
 * has had no success of its own since.
 */
public final class NodeSuspension {
    private static final int STRIKES = 3;
    private static final Duration FIRST = Duration.ofMinutes(1);
    private static final Duration LONGEST = Duration.ofHours(1);
    private static final Duration LONGEST_FOR_ONE_USER = Duration.ofMinutes(4);

    /** A node that stays in service for this long starts again at {@link #FIRST}. */
    private static final Duration PROBATION = Duration.ofHours(1);

    private static final int MAX_NAMES = 8;

    private final RMContext context;
    private final NodeId node;
    private final Runnable onChange;
    private final DeadlineTimer end;
    private final Set<String> users = new TreeSet<>();
    private final Set<String> gpus = new TreeSet<>();
    private final NodeSuspicion suspicion;
    private int strikes;
    private long version;
    private @Nullable Suspension latest;

    NodeSuspension(RMContext context, NodeId node, Runnable onChange) {
        this.context = context;
        this.node = node;
        this.onChange = onChange;
        this.end = new DeadlineTimer(context.dispatcher());
        this.suspicion = new NodeSuspicion(context, node);
    }

    public NodeSuspicion suspicion() {
        return suspicion;
    }

    void recover(@Nullable Suspension stored) {
        if (stored != null && stored.turnBeganAt() != null && stored.users().size() == 1) {
            context.suspended()
                    .recoverTurn(stored.users().get(0), context.clock().fromWallTime(stored.turnBeganAt()));
        }
        set(stored);
    }

    /** Rises with each success on the node, and each resume. A failure counts only while this is as it was then. */
    public long version() {
        return version;
    }

    void forgetFailures() {
        version++;
        suspicion.clear();
        if (!users.isEmpty()) {
            strikes = 0;
            users.clear();
            gpus.clear();
        }
    }

    /** Work that failed here, at that {@link #version}, has succeeded elsewhere. */
    public void strike(String user, FailureSite site, long failedAtVersion) {
        if (failedAtVersion != version) {
            return;
        }
        suspicion.confirm();
        if (users.size() < MAX_NAMES) {
            users.add(user);
        }
        site.gpus().stream().limit(MAX_NAMES - gpus.size()).forEach(gpus::add);
        if (!isInForce()
                && ++strikes >= STRIKES
                && context.suspended().hasRoom(context.scheduler().availableNodes())
                && (users.size() > 1 || context.suspended().takeTurn(user, context.nowMs()))) {
            begin(
                    users.size() > 1
                            ? null
                            : context.clock().toWallTime(context.suspended().turnBeganMs(user)));
        }
    }

    private void begin(@Nullable Instant turnBeganAt) {
        Instant now = context.now();
        int number = latest != null && now.isBefore(latest.until().plus(PROBATION)) ? latest.number() + 1 : 1;
        Duration longest = users.size() > 1 ? LONGEST : LONGEST_FOR_ONE_USER;
        long lengthMs = Math.min(FIRST.toMillis() << Math.min(number - 1, 10), longest.toMillis());
        strikes = 0;
        suspicion.blame();
        set(new Suspension(now, now.plusMillis(lengthMs), number, List.copyOf(users), List.copyOf(gpus), turnBeganAt));
        onChange.run();
    }

    /** Puts the node back, and forgets its past. */
    void lift() {
        forgetFailures();
        if (latest != null) {
            set(null);
            onChange.run();
        }
    }

    private void set(@Nullable Suspension suspension) {
        latest = suspension;
        end.cancel();
        if (suspension != null && suspension.until().isAfter(context.now())) {
            end.setAt(suspension.until(), () -> {
                // Work that failed before the suspension must not bring on the next.
                version++;
                context.suspended().set(node, false);
                onChange.run();
            });
        }
        context.suspended().set(node, isInForce());
    }

    boolean isInForce() {
        return end.atMs() != Long.MAX_VALUE;
    }

    @Nullable
    Suspension latest() {
        return latest;
    }

    String describe() {
        Suspension suspension = Objects.requireNonNull(latest);
        return "suspended until " + suspension.until().truncatedTo(ChronoUnit.SECONDS)
                + ": it failed work that succeeded elsewhere"
                + (suspension.gpus().isEmpty() ? "" : ", on GPU " + String.join(",", suspension.gpus()));
    }
}
