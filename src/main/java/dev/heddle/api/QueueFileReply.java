package dev.heddle.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a queue file that can be used.
 *
 * @param applied false after a dry run
 * @param format {@code yaml}, {@code json} or {@code xml}
 * @param warnings about the file, and about what it does to the live applications
 * @param queues the paths that it declares, each after its parent's
 * @param forecast only after a dry run
 */
public record QueueFileReply(
        boolean applied,
        String format,
        List<String> warnings,
        List<String> queues,
        @Experimental @Nullable Forecast forecast) {
    public QueueFileReply {
        warnings = Checks.list("warnings", warnings);
        queues = Checks.list("queues", queues);
    }
}
