package dev.heddle.client;

import dev.heddle.api.Internal;
import org.jspecify.annotations.Nullable;

/**
 * No usable answer came, so the request may or may not have taken effect. The message is one line that names each URL
 * and what went wrong there. An interrupt also ends a call with this, and leaves the thread's flag set.
 */
public final class UnreachableException extends RuntimeException {
    private static final long serialVersionUID = 1;

    @Internal
    public UnreachableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
