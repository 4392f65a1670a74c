package dev.heddle.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a new job like an ended one.
 *
 * @param failed whether to leave out the tasks that succeeded
 * @param files each takes the place of the job's files of the same name
 * @param spec an edited {@link ShownSpec#spec} to use in place of the job's. It must have the same groups, and each keeps
 *     the secrets that it does not set anew
 */
public record RerunRequest(
        boolean failed, List<FileSpec> files, @Nullable AppSpec spec) {
    public RerunRequest {
        files = Checks.list("files", files);
    }

    /** With the job's own spec. */
    public RerunRequest(boolean failed, List<FileSpec> files) {
        this(failed, files, null);
    }
}
