/**
 * The node's end of streams: a container's input, its terminal, further commands and its named ports. Start at
 * {@code AgentStreamRoutes}, which picks a {@code StreamSession} for each order from the server.
 */
@NullMarked
package dev.heddle.agent.stream;

import org.jspecify.annotations.NullMarked;
