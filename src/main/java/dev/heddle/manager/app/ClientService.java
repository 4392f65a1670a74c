package dev.heddle.manager.app;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.AuditEntry;
import dev.heddle.api.Durations;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Footprint;
import dev.heddle.api.IssuedId;
import dev.heddle.api.KillTasksRequest;
import dev.heddle.api.LogLease;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.api.Why;
import dev.heddle.manager.access.AppAccess;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.access.ClusterIdentity;
import dev.heddle.manager.journal.Journal;
import dev.heddle.manager.node.NodeRegistry;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.manager.state.SubmissionRecord;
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
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Serves users' calls on applications: submit, show, wait, change and kill. An empty result means that the application
 * is not in memory, and the caller should read the store.
 */
public final class ClientService {
    private final RMContext context;
    private final Journal journal;
    private final AppRegistry apps;
    private final UnreadableApps unreadable;
    private final NodeRegistry nodes;
    private final Function<RMApp, AppDriver> drivers;
    private final ClusterIdentity identity;
    private final ReservedIds reservedIds;
    private final AppDependencies dependencies;
    private final SubmissionHook hook;
    private final Runnable scheduling;
    private final Map<RMApp, Set<Waiter>> awaitingEnd = new HashMap<>();

    private record Waiter(CompletableFuture<Optional<Application>> call) {}

    public ClientService(
            RMContext context,
            AppRegistry apps,
            UnreadableApps unreadable,
            NodeRegistry nodes,
            Function<RMApp, AppDriver> drivers,
            ClusterIdentity identity,
            SubmissionHook hook,
            Runnable scheduling) {
        this.context = context;
        this.journal = context.journal();
        this.apps = apps;
        this.unreadable = unreadable;
        this.nodes = nodes;
        this.drivers = drivers;
        this.identity = identity;
        this.reservedIds = new ReservedIds(context.storedSettings());
        this.dependencies = new AppDependencies(context, apps, unreadable, identity);
        this.hook = hook;
        this.scheduling = scheduling;
    }

    public void recover(RecoveredState.App stored) {
        RMApp app = new RMApp(
                context,
                nodes,
                apps.storage(),
                stored.submission(),
                stored.app().app().queue(),
                stored.app(),
                drivers);
        apps.add(app);
        app.containers().readers().recovered(context.nowMs());
        app.recover(stored);
        dependencies.watch(app);
    }

    public CompletableFuture<IssuedId> newId(Caller caller) {
        AppId id = identity.issueAppId();
        reservedIds.reserve(id, caller);
        return journal.whenDurable(new IssuedId(id));
    }

    public CompletableFuture<Application> submit(Submission submission) {
        return submit(submission, null);
    }

    /** {@code logReader} is attached before any container can start. */
    public CompletableFuture<Application> submit(Submission submission, @Nullable String logReader) {
        AppId earlierId = findEarlier(submission);
        RMApp known = earlierId == null ? null : apps.find(earlierId);
        if (known != null) {
            checkIsRetry(submission, known.submission());
            attach(known, logReader);
            return journal.whenDurable(withToken(known));
        }
        if (submission.earlier() != null) {
            checkIsRetry(submission, submission.earlier());
            return journal.whenDurable(Objects.requireNonNull(submission.earlierApp()));
        }
        if (earlierId != null) {
            throw ProblemException.unavailable(
                    earlierId + " was submitted with the same key or id, and has just ended; send it again");
        }
        RMApp app = accept(submission, logReader, "");
        scheduling.run();
        return journal.whenDurable(withToken(app));
    }

    /**
     * Starts a submission that is no retry, or throws and changes nothing.
     *
     * @param origin what made it on its user's behalf, for the audit log; or empty
     */
    public RMApp accept(Submission submission, @Nullable String logReader, String origin) {
        checkIsAcceptable(submission);
        dependencies.check(submission);
        hook.check(submission.spec());
        Caller caller = submission.caller();
        AppSpec spec = submission.spec();
        QueueTerms terms = termsFor(caller, spec);
        String queue = terms.queue();
        int priority = terms.priorityOfNew(spec.priority());
        AppId id = spec.id() != null ? spec.id() : identity.issueAppId();
        reservedIds.release(id.number());
        SubmissionRecord record = new SubmissionRecord(
                id,
                caller.user(),
                caller.groups(),
                spec,
                submission.idempotencyKey(),
                submission.digest(),
                submission.rerunOf(),
                submission.provenance().orNull());
        RMApp app = new RMApp(context, nodes, apps.storage(), record, queue, null, drivers);
        apps.add(app);
        attach(app, logReader);
        hook.beforeStart(app);
        app.start(priority, terms.lifetimes().ofNew(spec.timeout()));
        dependencies.submitted(app, submission.endedDependencies());
        AppId original = submission.rerunOf();
        context.audit()
                .changed(
                        caller,
                        original == null ? AuditEntry.SUBMIT : AuditEntry.RERUN,
                        id,
                        (original == null ? "" : "of " + original + "; ") + "queue " + queue + "; name "
                                + app.view().name() + (origin.isEmpty() ? "" : "; by " + origin));
        return app;
    }

    /**
     * For a spec that is to be submitted later: throws what it would get from the queues and for its {@code afterApps}
     * now, and returns how those of them ended that have.
     */
    public Map<AppId, FinalStatus> checkForLater(Submission submission) {
        AppSpec spec = submission.spec();
        checkIsFresh(submission);
        var unused = termsFor(submission.caller(), spec).priorityOfNew(spec.priority());
        dependencies.check(submission);
        Map<AppId, FinalStatus> ended = new HashMap<>();
        spec.afterApps()
                .forEach(each ->
                        ended.computeIfAbsent(each.id(), id -> dependencies.endOf(id, submission.endedDependencies())));
        return ended;
    }

    /** The listener hears of each application's end, before the commit that stores it. */
    public void onEnd(BiConsumer<AppId, FinalStatus> listener) {
        dependencies.onEnd(listener);
    }

    private QueueTerms termsFor(Caller caller, AppSpec spec) {
        String queue = context.scheduler().place(caller.asSubmitter(), spec.queue());
        spec.tasks().forEach(group -> context.scheduler().checkSize(queue, group.size()));
        if (spec.master() != null) {
            context.scheduler().checkSize(queue, spec.master().size());
        }
        return QueueTerms.of(context.scheduler(), queue, caller);
    }

    /** Refuses a size that no node can hold, for callers who do not want to wait. With no nodes, any size passes. */
    public CompletableFuture<Boolean> requireNodeFor(Resources size) {
        Resources largest = context.scheduler().largestNode();
        if (!largest.isZero() && !size.fitsIn(largest)) {
            throw ProblemException.invalid("resource is " + size + ", but no node has more than " + largest);
        }
        return journal.whenDurable(true);
    }

    public CompletableFuture<Optional<Application>> show(AppId id) {
        unreadable.check(id);
        return journal.whenDurable(Optional.ofNullable(apps.find(id)).map(RMApp::view));
    }

    /** As {@link #show}, with the estimate of its start. */
    public CompletableFuture<Optional<Application>> status(AppId id) {
        unreadable.check(id);
        return journal.whenDurable(Optional.ofNullable(apps.find(id)).map(RMApp::viewWithEstimate));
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
                : context.scheduler().placeMove(id, app.owner(), caller.asSubmitter(), change.queue());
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

    private static void attach(RMApp app, @Nullable String logReader) {
        if (logReader != null) {
            app.containers().updateLease(new LogLease(app.id(), logReader, true, LogLease.TTL_MS));
        }
    }

    private void stopWaiting(RMApp app, CompletableFuture<Optional<Application>> call) {
        awaitingEnd.computeIfPresent(
                app, (unused, calls) -> calls.remove(new Waiter(call)) && calls.isEmpty() ? null : calls);
        journal.replyWhenDurable(call, Optional.of(app.view()));
    }

    private @Nullable AppId findEarlier(Submission submission) {
        String key = submission.idempotencyKey();
        AppId byKey = key == null ? null : apps.findByKey(submission.caller().user(), key);
        AppId id = submission.spec().id();
        return byKey == null && id != null && apps.knows(id) ? id : byKey;
    }

    private static void checkIsRetry(Submission submission, SubmissionRecord earlier) {
        if (earlier.user().equals(submission.caller().user())
                && earlier.digest().equals(submission.digest())) {
            return;
        }
        throw ProblemException.conflict(
                earlier.id().equals(submission.spec().id())
                        ? "id " + earlier.id() + " is taken by another submission; ask for a new id"
                        : "Idempotency-Key was used for " + earlier.id() + " with another spec; use a new key");
    }

    private void checkIsAcceptable(Submission submission) {
        AppId id = submission.spec().id();
        if (id != null && !identity.hasIssued(id)) {
            throw ProblemException.invalid(
                    "id " + id + " was not given out by this cluster; leave it out, or get one from POST /apps/ids");
        }
        if (id != null) {
            reservedIds.check(id, submission.caller());
        }
        checkIsFresh(submission);
        int limit = context.settings().maxLiveApps();
        if (apps.liveCount() >= limit) {
            throw ProblemException.unavailable(
                    "the cluster holds its limit of " + limit + " live applications; try again when some have ended");
        }
        String user = submission.caller().user();
        if (apps.liveCount(user) >= context.settings().maxLiveAppsOfUser()) {
            throw ProblemException.tooMany(user + " has " + apps.liveCount(user)
                    + " live applications (heddle.limits.user-live-apps); try again when some have ended");
        }
        apps.budget()
                .checkSubmission(
                        user,
                        Footprint.of(submission.spec())
                                + submission.provenance().footprint());
        apps.storage().checkSubmission(user, submission.spec());
    }

    /** Whether the caller is in the {@code admin} list of the queue, or of one above it. */
    public boolean administers(Caller caller, String queue) {
        return context.scheduler().administers(caller.asSubmitter(), queue);
    }

    private void checkIsFresh(Submission submission) {
        if (context.nowMs() - submission.lookedUpAtMs() >= AppRegistry.KEEP_ENDED_MS) {
            throw ProblemException.unavailable(
                    "the submission waited too long to be checked against earlier ones; send it again");
        }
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

    private Application withToken(RMApp app) {
        return app.view(
                app.spec().unmanaged()
                        ? identity.attemptToken(app.driver().attempt().id())
                        : null);
    }
}
