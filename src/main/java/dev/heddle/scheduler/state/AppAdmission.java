package dev.heddle.scheduler.state;

import dev.heddle.scheduler.config.ClusterSettings;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Enforces the limits on running applications. Waiting ones are admitted by priority and then by age, or by
 * {@link AdmissionTurn} where users take turns, skipping any that another limit holds back. All applications of one {@link LeafUser} face the same limits, so only its first is
 * checked.
 */
public final class AppAdmission {
    public static final Comparator<SchedulerApp> ORDER = Comparator.comparingLong(SchedulerApp::tier)
            .thenComparingLong(app -> app.id.cluster())
            .thenComparingLong(app -> app.id.number());

    private static final Comparator<LeafUser> BY_FIRST =
            Comparator.comparing(leafUser -> leafUser.waiting.first(), ORDER);
    private static final Comparator<LeafUser> BY_TURN =
            Comparator.comparing(leafUser -> Objects.requireNonNull(leafUser.admissionTurn));

    /** Decides between the first user who takes turns and the first who does not. */
    private static final Comparator<LeafUser> ACROSS_KINDS = Comparator.comparing(
            leafUser -> leafUser.waiting.first(),
            Comparator.<SchedulerApp>comparingLong(app -> -(long) app.priorityAcrossUsers())
                    .thenComparingLong(app -> app.id.cluster())
                    .thenComparingLong(app -> app.id.number()));

    private static final String EVERY_USER = "*";

    /**
     * The limit of one queue or user, the number of applications that run under it, and the users that it holds back.
     */
    public static final class Gate {
        int limit = Integer.MAX_VALUE;
        int running;

        private final NavigableSet<LeafUser> heldInOrder = new TreeSet<>(BY_FIRST);
        private final NavigableSet<LeafUser> heldInTurns = new TreeSet<>(BY_TURN);

        private NavigableSet<LeafUser> lineOf(LeafUser leafUser) {
            return leafUser.admissionTurn == null ? heldInOrder : heldInTurns;
        }

        private boolean holdsNobody() {
            return heldInOrder.isEmpty() && heldInTurns.isEmpty();
        }

        public int limit() {
            return limit;
        }

        public int running() {
            return running;
        }

        public boolean isShut() {
            return running >= limit;
        }
    }

    private final Supplier<ClusterSettings> settings;
    /** Has a gate only for users who run applications or are held back by their own limit. */
    private final Map<String, Gate> byUser = new HashMap<>();
    /** A gate without a limit, for the users who have not been checked yet. */
    private final Gate entrance = new Gate();
    /** The gates that may be below their limit while users wait at them. */
    private final Set<Gate> toCheck = new LinkedHashSet<>();

    /** Where each user who has a limit of their own waits. */
    private final Map<String, NavigableSet<LeafUser>> leavesOfUser = new HashMap<>();

    private final ToDoubleFunction<LeafUser> pastShare;
    private long sequence;

    public AppAdmission(Supplier<ClusterSettings> settings, ToDoubleFunction<LeafUser> pastShare) {
        this.pastShare = pastShare;
        this.settings = settings;
    }

    /** Its queue, its priority and whether it is admitted must not change until it {@link #leave}s. */
    public void enter(SchedulerApp app) {
        if (app.leafUser.lastAdmission == 0) {
            app.leafUser.lastAdmission = ++sequence;
        }
        if (app.admitted) {
            count(app, 1);
        } else if (!app.dormant) {
            stopWaiting(app.leafUser);
            app.leafUser.waiting.add(app);
            waitAt(app.leafUser, entrance);
        }
    }

    public void leave(SchedulerApp app) {
        if (app.admitted) {
            count(app, -1);
        } else if (!app.dormant) {
            stopWaiting(app.leafUser);
            app.leafUser.waiting.remove(app);
            waitAt(app.leafUser, entrance);
        }
    }

    public void admit(SchedulerApp app) {
        leave(app);
        app.admitted = true;
        app.leafUser.lastAdmission = ++sequence;
        enter(app);
    }

    /** It loses its admission, so it must neither hold nor want anything if it has one. */
    public void setDormant(SchedulerApp app, boolean dormant) {
        leave(app);
        app.admitted = false;
        app.dormant = dormant;
        enter(app);
    }

    public void reprioritize(SchedulerApp app, int priority) {
        leave(app);
        app.priority = priority;
        app.queue.forgetFigures();
        enter(app);
    }

    /** The waiting application that is next to be admitted, or null if the limits hold all of them. */
    public @Nullable SchedulerApp next() {
        for (LeafUser leafUser = firstAtAnOpenGate(); leafUser != null; leafUser = firstAtAnOpenGate()) {
            stopWaiting(leafUser);
            Gate shut = shutGate(leafUser);
            waitAt(leafUser, shut == null ? entrance : shut);
            if (shut == null) {
                return mostUrgentOfUser(leafUser.waiting.first());
            }
        }
        return null;
    }

    /** Gives the user a new place in the line, after a change in the user's past use or admitted applications. */
    public void refresh(LeafUser leafUser) {
        Gate gate = leafUser.waitsAt;
        if (gate != null && leafUser.admissionTurn != null) {
            gate.heldInTurns.remove(leafUser);
            leafUser.admissionTurn = turnOf(leafUser);
            gate.heldInTurns.add(leafUser);
        }
    }

    /** How many of the waiting applications of {@code other} may be admitted before this one, if no limit holds them. */
    public int countAhead(LeafUser other, SchedulerApp app) {
        AdmissionTurn ours = app.leafUser.admissionTurn;
        AdmissionTurn theirs = other.admissionTurn;
        if (other.equals(app.leafUser) || (ours == null && theirs == null)) {
            return other.waiting.headSet(app).size();
        }
        if (ours == null || theirs == null) {
            return other.waiting.size();
        }
        AdmissionTurn own =
                AdmissionTurn.of(app, app.leafUser.waiting.headSet(app).size(), ours.pastShare());
        int ahead = 0;
        for (SchedulerApp each : other.waiting) {
            boolean moreUrgent = each.user.equals(app.user) && each.priority() > app.priority();
            if (!moreUrgent && AdmissionTurn.of(each, ahead, theirs.pastShare()).compareTo(own) > 0) {
                break;
            }
            ahead++;
        }
        return ahead;
    }

    /** A user's own limit spans leaves, so a turn under it goes to the user's highest priority in any of them. */
    private SchedulerApp mostUrgentOfUser(SchedulerApp app) {
        for (LeafUser elsewhere : leavesOfUser.getOrDefault(app.user, Collections.emptyNavigableSet())) {
            if (elsewhere.waiting.first().priority() <= app.priority()) {
                break;
            }
            if (shutGate(elsewhere) == null) {
                return elsewhere.waiting.first();
            }
        }
        return app;
    }

    private @Nullable AdmissionTurn turnOf(LeafUser leafUser) {
        return leafUser.queue.rules.byUser
                ? AdmissionTurn.of(leafUser.waiting.first(), 0, pastShare.applyAsDouble(leafUser))
                : null;
    }

    public int running(String user) {
        Gate gate = byUser.get(user);
        return gate == null ? 0 : gate.running;
    }

    public int limit(String user) {
        Map<String, Integer> limits = settings.get().maxRunningAppsByUser();
        return limits.getOrDefault(user, limits.getOrDefault(EVERY_USER, Integer.MAX_VALUE));
    }

    private @Nullable LeafUser firstAtAnOpenGate() {
        if (toCheck.isEmpty()) {
            return null;
        }
        toCheck.removeIf(gate -> gate.holdsNobody() || gate.isShut());
        return Stream.concat(firstOf(gate -> gate.heldInOrder, BY_FIRST), firstOf(gate -> gate.heldInTurns, BY_TURN))
                .min(ACROSS_KINDS)
                .orElse(null);
    }

    private Stream<LeafUser> firstOf(Function<Gate, NavigableSet<LeafUser>> line, Comparator<LeafUser> order) {
        return toCheck.stream().map(line).filter(held -> !held.isEmpty()).map(NavigableSet::first).min(order).stream();
    }

    private @Nullable Gate shutGate(LeafUser leafUser) {
        for (Queue queue = leafUser.queue; queue != null; queue = queue.parent) {
            if (queue.gate.isShut()) {
                return queue.gate;
            }
        }
        return running(leafUser.user) >= limit(leafUser.user) ? gateOf(leafUser.user) : null;
    }

    private void count(SchedulerApp app, int change) {
        app.queue.forgetFigures();
        app.leafUser.admitted += change;
        refresh(app.leafUser);
        for (Queue queue = app.queue; queue != null; queue = queue.parent) {
            count(queue.gate, change);
        }
        count(gateOf(app.user), change);
        forgetIfIdle(app.user);
    }

    private void count(Gate gate, int change) {
        gate.running += change;
        if (change < 0 && !gate.holdsNobody()) {
            toCheck.add(gate);
        }
    }

    private void waitAt(LeafUser leafUser, Gate gate) {
        if (!leafUser.waiting.isEmpty()) {
            leafUser.waitsAt = gate;
            leafUser.admissionTurn = turnOf(leafUser);
            gate.lineOf(leafUser).add(leafUser);
            if (limit(leafUser.user) != Integer.MAX_VALUE) {
                leavesOfUser
                        .computeIfAbsent(leafUser.user, unused -> new TreeSet<>(BY_FIRST))
                        .add(leafUser);
            }
            toCheck.add(gate);
        }
    }

    private void stopWaiting(LeafUser leafUser) {
        if (leafUser.waitsAt != null) {
            leafUser.waitsAt.lineOf(leafUser).remove(leafUser);
            leafUser.admissionTurn = null;
            leavesOfUser.computeIfPresent(
                    leafUser.user, (unused, leaves) -> leaves.remove(leafUser) && leaves.isEmpty() ? null : leaves);
            leafUser.waitsAt = null;
            forgetIfIdle(leafUser.user);
        }
    }

    private Gate gateOf(String user) {
        Gate gate = byUser.computeIfAbsent(user, unused -> new Gate());
        gate.limit = limit(user);
        return gate;
    }

    private void forgetIfIdle(String user) {
        byUser.computeIfPresent(user, (unused, gate) -> gate.running == 0 && gate.holdsNobody() ? null : gate);
    }
}
