package dev.heddle.api;

import org.jspecify.annotations.Nullable;

/**
 * The last frame of a stream.
 *
 * @param exitCode of a command that {@code exec} ran
 * @param error why the node could not go on, if it could not
 */
public record StreamEnd(
        @Nullable Integer exitCode, @Nullable String error) {
    @Internal
    public static final StreamEnd DONE = new StreamEnd(null, null);
}
