package dev.heddle.manager.app;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.FinalStatus;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.state.Provenance;
import dev.heddle.manager.state.SubmissionRecord;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request for a new application. The manager forgets ended applications, so the store is asked first whether this
 * is a retry of one.
 *
 * @param earlier the stored submission with the same key or id, if any; {@code earlierApp} is what became of it
 * @param lookedUpAtMs the time just before the store was asked
 * @param endedDependencies how those of {@code afterApps} ended that the store has as ended
 */
public record Submission(
        Caller caller,
        AppSpec spec,
        @Nullable String idempotencyKey,
        String digest,
        @Nullable AppId rerunOf,
        @Nullable SubmissionRecord earlier,
        @Nullable Application earlierApp,
        long lookedUpAtMs,
        Map<AppId, FinalStatus> endedDependencies,
        Provenance provenance) {
    /** For a caller who has nothing to look up in the store. */
    public static Submission of(Caller caller, AppSpec spec, String digest, long nowMs) {
        return new Submission(caller, spec, null, digest, null, null, null, nowMs, Map.of(), Provenance.NONE);
    }
}
