package dev.heddle.server.rest;

import dev.heddle.api.AppDependency;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.LaunchLimits;
import dev.heddle.api.LogLease;
import dev.heddle.api.ProblemException;
import dev.heddle.api.RerunRequest;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.json.Json;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.app.Submission;
import dev.heddle.manager.job.RerunSpecs;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.manager.state.Provenance;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.server.engine.HistoryReads;
import dev.heddle.server.engine.ManagerEngine;
import dev.heddle.server.files.InputResolver;
import dev.heddle.server.files.UploadStore;
import dev.heddle.server.retention.SpecBudget;
import dev.heddle.store.history.HistoryReader;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.SerializationFeature;

/** Submits an application. It first looks up what the manager needs to tell a new submission from a retry. */
@Component
public record SubmissionHandler(
        ManagerEngine engine,
        HistoryReads history,
        UploadStore uploads,
        InputResolver inputs,
        SubmissionGate gate,
        SpecBudget budget) {
    private static final ObjectWriter CANONICAL = Json.mapper().writer(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

    public CompletableFuture<Application> submit(
            Caller caller, AppSpec spec, @Nullable String key, @Nullable String logReader) {
        IdempotencyKeys.check(key);
        LogLease.checkReader(logReader);
        LaunchLimits.check(spec);
        if (key == null
                && spec.id() == null
                && spec.afterApps().isEmpty()
                && !UploadStore.hasFiles(spec)
                && !InputResolver.hasInputs(spec)) {
            return dispatch(Submission.of(caller, spec, digest(spec), engine.nowMs()), logReader);
        }
        return history.read(
                store -> lookUp(store, caller, spec, key, null, Provenance.NONE), found -> dispatch(found, logReader));
    }

    CompletableFuture<Application> rerun(
            Caller caller, AppId id, RerunRequest how, @Nullable String key, @Nullable String logReader) {
        IdempotencyKeys.check(key);
        LogLease.checkReader(logReader);
        return history.read(store -> lookUpRerun(store, caller, id, how, key), found -> dispatch(found, logReader));
    }

    /** Checks and looks up what a spec names, for a schedule that is to submit it. */
    Submission lookUpForLater(HistoryReader store, Caller caller, AppSpec spec) {
        return lookUp(store, caller, spec, null, null, Provenance.NONE);
    }

    private CompletableFuture<Application> dispatch(Submission submission, @Nullable String logReader) {
        return budget.pass(
                submission.caller().user(),
                submission.spec(),
                () -> gate.pass(() ->
                        engine.call(Lane.USER, manager -> manager.submissions().submit(submission, logReader))));
    }

    private Submission lookUp(
            HistoryReader store,
            Caller caller,
            AppSpec spec,
            @Nullable String key,
            @Nullable AppId rerunOf,
            Provenance takenOver) {
        long lookedUpAtMs = engine.nowMs();
        Optional<SubmissionRecord> earlier = Optional.ofNullable(key)
                .flatMap(given -> store.submissionByKey(caller.user(), given))
                .or(() -> Optional.ofNullable(spec.id()).flatMap(store::submission));
        InputResolver.Resolved resolved = new InputResolver.Resolved(spec, takenOver);
        if (earlier.isEmpty()) {
            // Asked after the look-up, so that a purge between the two is seen.
            if (spec.id() != null && store.hasExpired(spec.id())) {
                throw ProblemException.conflict("id " + spec.id() + " has expired; ask for a new id");
            }
            resolved = inputs.resolve(store, caller, spec, takenOver);
            uploads.use(caller, spec);
        }
        Optional<Application> earlierApp =
                earlier.map(found -> store.requireApp(found.id()).app());
        return new Submission(
                caller,
                resolved.spec(),
                key,
                digest(spec),
                rerunOf,
                earlier.orElse(null),
                earlierApp.orElse(null),
                lookedUpAtMs,
                earlier.isEmpty() ? endedDependencies(store, resolved.spec()) : Map.of(),
                resolved.provenance());
    }

    private static Map<AppId, FinalStatus> endedDependencies(HistoryReader store, AppSpec spec) {
        Map<AppId, FinalStatus> ended = new HashMap<>();
        for (AppDependency each : spec.afterApps()) {
            AppRecord stored = store.app(each.id()).orElse(null);
            if (stored == null && store.hasExpired(each.id())) {
                throw ProblemException.invalid(
                        "afterApps names " + each.id()
                                + ", which the server has deleted from its history, so nobody knows how it ended; leave it out");
            }
            if (stored != null && !stored.live()) {
                ended.put(each.id(), stored.app().finalStatus());
            }
        }
        return ended;
    }

    private Submission lookUpRerun(
            HistoryReader store, Caller caller, AppId id, RerunRequest how, @Nullable String key) {
        AppRecord app = store.requireApp(id);
        SubmissionRecord ended = store.requireSubmission(id);
        Map<Integer, BitSet> succeeded = how.failed() ? store.succeededTasks(id) : Map.of();
        AppSpec again = RerunSpecs.of(app, ended.spec(), how, succeeded);
        LaunchLimits.check(again);
        return lookUp(store, caller, again, key, id, RerunSpecs.provenance(ended, again, how.failed(), succeeded));
    }

    private static String digest(AppSpec spec) {
        return DigestUtils.sha256Hex(CANONICAL.writeValueAsBytes(spec));
    }
}
