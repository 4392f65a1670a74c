package dev.heddle.manager.state;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What was submitted, which never changes. The spec holds secrets.
 *
 * @param digest of the spec, to tell a retry from another submission under the same key or id
 */
public record SubmissionRecord(
        AppId id,
        String user,
        List<String> groups,
        AppSpec spec,
        @Nullable String idempotencyKey,
        String digest,
        @Nullable AppId rerunOf,
        @Nullable Provenance provenance) {

    /** Interns the groups: a user may have hundreds of them, and thousands of applications. */
    public SubmissionRecord {
        Objects.requireNonNull(id, "id is missing");
        Objects.requireNonNull(spec, "spec is missing");
        groups = groups.stream().map(String::intern).toList();
    }

    public Provenance buildsOn() {
        return Objects.requireNonNullElse(provenance, Provenance.NONE);
    }
}
