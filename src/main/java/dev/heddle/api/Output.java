package dev.heddle.api;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A file that was kept from a container's working folder.
 *
 * @param task for a job, the group; {@code index} goes with it
 */
public record Output(
        ContainerId containerId,
        @Nullable String task,
        @Nullable Integer index,
        String path,
        long size,
        String sha256,
        boolean executable) {
    /** Opens the line of a container's diagnostics that tells of outputs which are missing or were not kept. */
    @Internal
    public static final String NOTE = "outputs: ";

    /** A path must fit in a URL when it is escaped. */
    public static final int MAX_PATH_BYTES = 1024;

    /** Relative, without empty parts, {@code .} or {@code ..}, and not too long. */
    @Internal
    public static boolean isPath(String path) {
        return path.indexOf('\0') < 0
                && path.getBytes(StandardCharsets.UTF_8).length <= MAX_PATH_BYTES
                && Arrays.stream(path.split("/", -1)).noneMatch(part -> part.matches("\\.{0,2}"));
    }
}
