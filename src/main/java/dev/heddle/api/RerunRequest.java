package dev.heddle.api;

import java.util.List;

/**
 * Asks for a new job like an ended one.
 *
 * @param failed whether to leave out the tasks that succeeded
 * @param files each takes the place of the job's files of the same name
 */
public record RerunRequest(boolean failed, List<FileSpec> files) {
    public RerunRequest {
        files = Checks.list("files", files);
    }
}
