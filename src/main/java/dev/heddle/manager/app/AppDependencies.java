package dev.heddle.manager.app;

import dev.heddle.api.AppDependency;
import dev.heddle.api.AppId;
import dev.heddle.api.Durations;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Reason;
import dev.heddle.manager.access.ClusterIdentity;
import dev.heddle.manager.runtime.DeadlineTimer;
import dev.heddle.manager.runtime.RMContext;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds applications back until those in their {@code afterApps} have ended. An end is passed on in the commit that
 * stores it, so an application that waits never needs the history, and retention cannot affect it.
 */
public final class AppDependencies {
    /** How long an id that is only reserved is waited for. Whoever reserved it may never submit it. */
    static final Duration UNSUBMITTED_WAIT = Duration.ofHours(1);

    private final RMContext context;
    private final AppRegistry apps;
    private final UnreadableApps unreadable;
    private final ClusterIdentity identity;
    private final Map<AppId, Set<RMApp>> waitingFor = new HashMap<>();
    private final Map<RMApp, DeadlineTimer> submissionChecks = new HashMap<>();
    private final List<BiConsumer<AppId, FinalStatus>> endListeners = new ArrayList<>();

    public AppDependencies(RMContext context, AppRegistry apps, UnreadableApps unreadable, ClusterIdentity identity) {
        this.context = context;
        this.apps = apps;
        this.unreadable = unreadable;
        this.identity = identity;
    }

    /** Refuses a dependency on an id that nobody has, and one that closes a cycle. */
    void check(Submission submission) {
        for (AppDependency each : submission.spec().afterApps()) {
            AppId id = each.id();
            if (!exists(id) && !submission.endedDependencies().containsKey(id) && !identity.hasIssued(id)) {
                throw ProblemException.invalid("afterApps names " + id + ", but no application has that id");
            }
        }
        // Only an id that was reserved can have been waited for before its submission.
        AppId own = submission.spec().id();
        if (own != null) {
            checkForCycle(own, submission.spec().afterApps());
        }
    }

    private void checkForCycle(AppId own, List<AppDependency> dependencies) {
        Set<AppId> needed = dependencies.stream().map(AppDependency::id).collect(Collectors.toSet());
        // For each application that waits for this one, however indirectly: the next step towards it.
        Map<AppId, AppId> next = new HashMap<>();
        Deque<AppId> toVisit = new ArrayDeque<>(List.of(own));
        while (!toVisit.isEmpty() && !needed.isEmpty()) {
            AppId id = toVisit.remove();
            if (needed.contains(id)) {
                String cycle = Stream.iterate(id, Objects::nonNull, next::get)
                        .map(AppId::toString)
                        .collect(Collectors.joining(" after "));
                throw ProblemException.invalid(
                        "afterApps makes a cycle: " + own + " after " + cycle + "; remove one of these dependencies");
            }
            for (RMApp waiter : waitingFor.getOrDefault(id, Set.of())) {
                if (next.putIfAbsent(waiter.id(), id) == null) {
                    toVisit.add(waiter.id());
                }
            }
        }
    }

    /** Applies the ends that came before a new application's submission, and waits for the others. */
    void submitted(RMApp app, Map<AppId, FinalStatus> stored) {
        for (AppDependency each : app.controls().awaited()) {
            FinalStatus status = endOf(each.id(), stored);
            if (status != null) {
                settle(app, each.id(), status);
            }
        }
        watch(app);
    }

    /** Null if it has not ended. */
    @Nullable
    FinalStatus endOf(AppId id, Map<AppId, FinalStatus> stored) {
        return apps.knows(id) ? apps.endOf(id) : stored.get(id);
    }

    void watch(RMApp app) {
        List<AppDependency> awaited = app.controls().awaited();
        if (app.isOpen() && !awaited.isEmpty()) {
            awaited.forEach(each -> waitingFor
                    .computeIfAbsent(each.id(), first -> new LinkedHashSet<>())
                    .add(app));
            DeadlineTimer check = new DeadlineTimer(context.dispatcher());
            check.setAt(app.submittedAt().plus(UNSUBMITTED_WAIT), () -> failIfUnsubmitted(app));
            submissionChecks.put(app, check);
        }
    }

    /** Stops waiting on behalf of an application that has ended. */
    void forget(RMApp app) {
        DeadlineTimer check = submissionChecks.remove(app);
        if (check != null) {
            check.cancel();
            for (AppDependency each : app.controls().awaited()) {
                waitingFor.computeIfPresent(each.id(), (id, all) -> all.remove(app) && all.isEmpty() ? null : all);
            }
        }
    }

    /** The listener hears of each application's end, before the commit that stores it. */
    public void onEnd(BiConsumer<AppId, FinalStatus> listener) {
        endListeners.add(listener);
    }

    void ended(AppId id, FinalStatus status) {
        endListeners.forEach(listener -> listener.accept(id, status));
        Set<RMApp> waiters = waitingFor.remove(id);
        if (waiters != null) {
            waiters.forEach(app -> settle(app, id, status));
        }
    }

    private static void settle(RMApp app, AppId id, FinalStatus status) {
        if (!app.isOpen()) {
            return;
        }
        List<AppDependency> left = new ArrayList<>();
        for (AppDependency each : app.controls().awaited()) {
            if (!each.id().equals(id)) {
                left.add(each);
            } else if (!each.isMetBy(status)) {
                fail(app, each, "that ended as " + status);
                return;
            }
        }
        app.timeline().noteDetail("AFTER_APP_MET", id + " has ended as " + status, null);
        app.control(app.controls().awaiting(left));
    }

    private void failIfUnsubmitted(RMApp app) {
        app.controls().awaited().stream()
                .filter(each -> !exists(each.id()))
                .findFirst()
                .ifPresent(
                        each -> fail(app, each, "that was not submitted within " + Durations.format(UNSUBMITTED_WAIT)));
    }

    private static void fail(RMApp app, AppDependency unmet, String cause) {
        app.end(AppOutcome.failed(
                "AFTER_APP_FAILED",
                "it was to start " + condition(unmet) + ", but " + cause,
                "run it after another application: `heddle rerun " + app.id() + " --after ID`, or `--after none`"));
    }

    static Reason why(AppDependency awaited) {
        return new Reason(
                "AFTER_APP", "it starts " + condition(awaited), "wait; `heddle why " + awaited.id() + "` tells more");
    }

    private static String condition(AppDependency dependency) {
        return "when " + dependency.id() + " has "
                + switch (dependency.on()) {
                    case SUCCESS -> "succeeded";
                    case FAILURE -> "failed";
                    case END -> "ended";
                };
    }

    private boolean exists(AppId id) {
        return apps.knows(id) || unreadable.find(id) != null;
    }
}
