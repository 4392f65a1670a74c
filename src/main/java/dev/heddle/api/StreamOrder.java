package dev.heddle.api;

import org.jspecify.annotations.Nullable;

/**
 * The server's request that an agent connect to it, as the far end of a stream. At most one of the last three is set;
 * with none, the stream carries the container's input.
 *
 * @param id what the agent connects to
 * @param terminal for the container's own terminal, its first size
 * @param port the name of one of the launch's ports
 */
@Internal
public record StreamOrder(
        String id,
        @Nullable TerminalSize terminal,
        @Nullable ExecRequest exec,
        @Nullable String port) {}
