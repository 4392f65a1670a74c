package dev.heddle.store.format;

import dev.heddle.manager.state.UnreadableApp;

/** The database has answered, but a row in the answer is damaged. Trying again will not help. */
public final class UnreadableRowException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public UnreadableRowException(String message) {
        super(message);
    }

    public UnreadableRowException(String what, Throwable cause) {
        super(what + " is damaged: " + UnreadableApp.describe(cause), cause);
    }
}
