package dev.heddle.manager.app;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.AuditEntry;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Footprint;
import dev.heddle.api.IssuedId;
import dev.heddle.api.LogLease;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.access.ClusterIdentity;
import dev.heddle.manager.node.NodeRegistry;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.manager.state.SubmissionRecord;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Accepts new applications, within the cluster's limits and once for each key or id, and recovers the stored ones. */
public final class SubmissionService {
    private final RMContext context;
    private final AppRegistry apps;
    private final AppDependencies dependencies;
    private final NodeRegistry nodes;
    private final Function<RMApp, AppDriver> drivers;
    private final ClusterIdentity identity;
    private final ReservedIds reservedIds;
    private final SubmissionHook hook;
    private final Runnable scheduling;

    public SubmissionService(
            RMContext context,
            AppRegistry apps,
            AppDependencies dependencies,
            NodeRegistry nodes,
            Function<RMApp, AppDriver> drivers,
            ClusterIdentity identity,
            SubmissionHook hook,
            Runnable scheduling) {
        this.context = context;
        this.apps = apps;
        this.dependencies = dependencies;
        this.nodes = nodes;
        this.drivers = drivers;
        this.identity = identity;
        this.reservedIds = new ReservedIds(context.storedSettings());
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
        return context.journal().whenDurable(new IssuedId(id));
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
            return context.journal().whenDurable(withToken(known));
        }
        if (submission.earlier() != null) {
            checkIsRetry(submission, submission.earlier());
            return context.journal().whenDurable(Objects.requireNonNull(submission.earlierApp()));
        }
        if (earlierId != null) {
            throw ProblemException.unavailable(
                    earlierId + " was submitted with the same key or id, and has just ended; send it again");
        }
        RMApp app = accept(submission, logReader, "");
        scheduling.run();
        return context.journal().whenDurable(withToken(app));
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

    /** Refuses a size that no node can hold, for callers who do not want to wait. With no nodes, any size passes. */
    public CompletableFuture<Boolean> requireNodeFor(Resources size) {
        Resources largest = context.scheduler().largestNode();
        if (!largest.isZero() && !size.fitsIn(largest)) {
            throw ProblemException.invalid("resource is " + size + ", but no node has more than " + largest);
        }
        return context.journal().whenDurable(true);
    }

    private QueueTerms termsFor(Caller caller, AppSpec spec) {
        String queue = context.scheduler().placement().place(caller.asSubmitter(), spec.queue());
        spec.tasks().forEach(group -> context.scheduler().placement().checkSize(queue, group.size()));
        if (spec.master() != null) {
            context.scheduler().placement().checkSize(queue, spec.master().size());
        }
        return QueueTerms.of(context.scheduler(), queue, caller);
    }

    private static void attach(RMApp app, @Nullable String logReader) {
        if (logReader != null) {
            app.containers().updateLease(new LogLease(app.id(), logReader, true, LogLease.TTL_MS));
        }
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

    private void checkIsFresh(Submission submission) {
        if (context.nowMs() - submission.lookedUpAtMs() >= AppRegistry.KEEP_ENDED_MS) {
            throw ProblemException.unavailable(
                    "the submission waited too long to be checked against earlier ones; send it again");
        }
    }

    private Application withToken(RMApp app) {
        return app.view(
                app.spec().unmanaged()
                        ? identity.attemptToken(app.driver().attempt().id())
                        : null,
                null);
    }
}
