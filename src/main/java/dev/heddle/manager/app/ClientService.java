package dev.heddle.manager.app;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.AuditEntry;
import dev.heddle.api.Durations;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.KillTasksRequest;
import dev.heddle.api.LogLease;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Why;
import dev.heddle.manager.access.AppAccess;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.journal.Journal;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.UnreadableApp;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Serves users' calls on applications that exist: show, wait, change and kill. An empty result means that the application
 * is not in memory, and the caller should read the store.
 */
public final class ClientService {
    private final RMContext context;
    private final Journal journal;
    private final AppRegistry apps;
    private final UnreadableApps unreadable;
    private final AppDependencies dependencies;
    private final Runnable scheduling;
    private final Map<RMApp, Set<Waiter>> awaitingEnd = new HashMap<>();

    private record Waiter(CompletableFuture<Optional<Application>> call) {}

    public ClientService(
            RMContext context,
            AppRegistry apps,
            UnreadableApps unreadable,
            AppDependencies dependencies,
            Runnable scheduling) {
        this.context = context;
        this.journal = context.journal();
        this.apps = apps;
        this.unreadable = unreadable;
        this.dependencies = dependencies;
        this.scheduling = scheduling;
    }

    public CompletableFuture<Optional<Application>> show(AppId id) {
        unreadable.check(id);
        return journal.whenDurable(Optional.ofNullable(apps.find(id)).map(RMApp::view));
    }

    /** As {@link #show}, with the estimate of its start. */
    public CompletableFuture<Optional<Application>> status(AppId id) {
        unreadable.check(id);
        return journal.whenDurable(
                Optional.ofNullable(apps.find(id)).map(app -> app.view(null, app.estimatedStartAt())));
    }

    /** Returns the application once it has ended and released its containers, or as it is after {@code wait}. */
    public CompletableFuture<Optional<Application>> awaitEnd(AppId id, Duration wait) {
        RMApp app = apps.findLive(id);
        CompletableFuture<Optional<Application>> call = new CompletableFuture<>();
        if (app == null || !context.longPolls().park(call, wait.toMillis(), () -> stopWaiting(app, call))) {
            return show(id);
        }
        awaitingEnd.computeIfAbsent(app, unused -> new LinkedHashSet<>()).add(new Waiter(call));
        return call;
    }

    public CompletableFuture<Optional<Application>> kill(Caller caller, AppId id, @Nullable String reason) {
        RMApp app = apps.findLive(id);
        UnreadableApp aside = unreadable.find(id);
        boolean explained = reason != null && !reason.isBlank();
        String message = "killed by " + caller.user() + (explained ? ": " + reason : "");
        Application killed;
        if (app != null) {
            checkMayChange(caller, app);
            app.end(AppOutcome.unsuccessful(FinalStatus.KILLED, "KILLED", message, "submit it again"));
            scheduling.run();
            killed = app.view();
        } else if (aside != null) {
            String owner = aside.record().app().user();
            if (!caller.admin() && !caller.user().equals(owner)) {
                throw notOwner(id, owner);
            }
            killed = unreadable.kill(aside, message);
            dependencies.ended(id, FinalStatus.KILLED);
            scheduling.run();
        } else {
            return show(id);
        }
        context.audit()
                .changed(caller, AuditEntry.KILL, id, "owner " + killed.user() + (explained ? "; " + reason : ""));
        return journal.whenDurable(Optional.of(killed));
    }

    /** Does nothing if the job has ended. */
    public CompletableFuture<Optional<Application>> killTasks(Caller caller, AppId id, KillTasksRequest request) {
        RMApp app = apps.findLive(id);
        if (app != null) {
            checkMayChange(caller, app);
            String reason = request.reason() == null || request.reason().isBlank() ? "" : ": " + request.reason();
            String why = "killed by " + caller.user() + reason;
            String tasks = app.driver().killTasks(request, why);
            context.audit().changed(caller, AuditEntry.KILL_TASKS, id, "owner " + app.user() + "; " + tasks + reason);
            scheduling.run();
        }
        return show(id);
    }

    public CompletableFuture<Optional<Application>> change(Caller caller, AppId id, AppChange change) {
        RMApp app = apps.find(id);
        if (app == null) {
            return show(id);
        }
        checkMayChange(caller, app);
        if (!app.isOpen()) {
            throw ProblemException.conflict(id + " has ended, so it cannot be changed");
        }
        String queue = change.queue() == null
                ? app.queue()
                : context.scheduler().placement().placeMove(id, app.owner(), caller.asSubmitter(), change.queue());
        boolean moves = !queue.equals(app.queue());
        QueueTerms terms = QueueTerms.of(context.scheduler(), queue, caller);
        Application before = app.view();
        int priority = moves || change.priority() != null
                ? terms.priority(Objects.requireNonNullElse(change.priority(), before.priority()))
                : before.priority();
        Duration timeout =
                change.timeout() == null ? before.timeout() : terms.lifetimes().limit(change.timeout());
        if (moves) {
            timeout = terms.timeoutAfterMove(timeout, Duration.between(app.submittedAt(), context.now()));
        }
        String ofTasks = describeTasks(change);
        Runnable changeTasks = ofTasks.isEmpty() && change.held() == null
                ? () -> {}
                : app.driver().prepareChange(change);
        StringJoiner changed = new StringJoiner("; ");
        if (moves) {
            changed.add("queue " + app.queue() + " to " + queue);
            app.moveTo(queue, caller.user());
        }
        if (change.priority() != null || priority != before.priority()) {
            changed.add("priority " + priority);
            app.setPriority(priority, caller.user());
        }
        if (timeout != null && (change.timeout() != null || !timeout.equals(before.timeout()))) {
            changed.add("timeout " + Durations.format(timeout));
            app.setTimeout(timeout, caller.user());
        }
        changeTasks.run();
        if (!ofTasks.isEmpty()) {
            changed.add(ofTasks);
            app.timeline().noteDetail("CHANGED", ofTasks + " set by " + caller.user(), null);
        }
        Boolean held = change.held();
        if (held != null && held == (app.controls().heldBy() == null)) {
            String word = held ? "held" : "released";
            changed.add(word);
            app.timeline().noteDetail(held ? "HELD" : "RELEASED", word + " by " + caller.user(), null);
            app.control(app.controls().withHold(held ? caller.user() : null));
        }
        if (changed.length() > 0) {
            context.audit().changed(caller, AuditEntry.CHANGE_APP, id, changed.toString());
        }
        scheduling.run();
        return show(id);
    }

    private static String describeTasks(AppChange change) {
        StringJoiner limits = new StringJoiner(" and ", "", change.task() == null ? "" : " for " + change.task());
        if (change.taskTimeout() != null) {
            limits.add("task timeout " + Durations.format(change.taskTimeout()));
        }
        if (change.maxParallel() != null) {
            limits.add("maxParallel " + change.maxParallel());
        }
        if (change.count() != null) {
            limits.add("count " + change.count());
        }
        return limits.toString();
    }

    /** Does nothing if the application has ended, since its output is then final. */
    public CompletableFuture<LogLease> updateLease(LogLease lease) {
        RMApp app = apps.findLive(lease.appId());
        if (app != null) {
            app.containers().updateLease(lease);
        }
        return CompletableFuture.completedFuture(lease);
    }

    public CompletableFuture<Optional<Why>> why(AppId id) {
        UnreadableApp aside = unreadable.find(id);
        if (aside != null) {
            return journal.whenDurable(Optional.of(new Why(List.of(UnreadableApps.why(aside)))));
        }
        return journal.whenDurable(
                Optional.ofNullable(apps.find(id)).map(app -> new Why(app.why(), app.estimatedStartAt())));
    }

    public void appEnded(RMApp app) {
        Application ended = app.view();
        apps.ended(app, ended);
        dependencies.forget(app);
        dependencies.ended(app.id(), ended.finalStatus());
        context.listener().appEnded(ended);
        for (Waiter waiter : awaitingEnd.getOrDefault(app, Set.of())) {
            context.longPolls().unpark(waiter.call);
            journal.replyWhenDurable(waiter.call, Optional.of(ended));
        }
        awaitingEnd.remove(app);
    }

    private void stopWaiting(RMApp app, CompletableFuture<Optional<Application>> call) {
        awaitingEnd.computeIfPresent(
                app, (unused, calls) -> calls.remove(new Waiter(call)) && calls.isEmpty() ? null : calls);
        journal.replyWhenDurable(call, Optional.of(app.view()));
    }

    /** Whether the caller is in the {@code admin} list of the queue, or of one above it. */
    public boolean administers(Caller caller, String queue) {
        return context.scheduler().placement().administers(caller.asSubmitter(), queue);
    }

    private void checkMayChange(Caller caller, RMApp app) {
        if (!caller.admin()
                && !caller.user().equals(app.user())
                && !administers(caller, app.queue())
                && !AppAccess.MODIFY_APP.listIn(app.spec()).names(caller.user(), caller.groups())) {
            throw notOwner(app.id(), app.user());
        }
    }

    private static ProblemException notOwner(AppId id, String owner) {
        return ProblemException.forbidden(
                id + " belongs to " + owner + "; only its owner or an administrator may change it");
    }
}
