package dev.heddle.cli.stream;

import dev.heddle.cli.terminal.CommandException;
import java.io.IOException;

/** The stream to a task broke while it was in use. The server was the right one, and may well be running. */
public final class StreamLostException extends CommandException {
    private static final long serialVersionUID = 1;

    StreamLostException(String message, IOException cause) {
        super(message);
        initCause(cause);
    }
}
