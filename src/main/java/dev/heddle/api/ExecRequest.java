package dev.heddle.api;

import org.jspecify.annotations.Nullable;

/**
 * A command to run beside a container's own.
 *
 * @param terminal the size of the terminal that it gets; if null, it gets pipes
 * @param term the terminal's type, for the variable {@code TERM}
 */
public record ExecRequest(
        Command command,
        @Nullable TerminalSize terminal,
        @Nullable String term) {
    private static final int MAX_COMMAND_BYTES = 64 << 10;

    public ExecRequest {
        Checks.required("command", command);
        if (Footprint.of(command.script()) + Footprint.of(command.argv()) > MAX_COMMAND_BYTES) {
            throw new IllegalArgumentException("command takes over 64 KiB; send a long script as the input of sh");
        }
        if (term != null && !term.matches("[\\w.+-]{1,64}")) {
            throw new IllegalArgumentException("term is " + Checks.quote(term) + "; give a name like xterm");
        }
    }

    /** Without a terminal. */
    public static ExecRequest of(Command command) {
        return new ExecRequest(command, null, null);
    }

    /** Leaves out the command, whose arguments can be secret. */
    @Override
    public String toString() {
        return "ExecRequest";
    }
}
