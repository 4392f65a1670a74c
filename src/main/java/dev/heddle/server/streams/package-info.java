/**
 * Streams between callers and containers. Both the caller and the agent connect to the server and leave HTTP, and the
 * server passes their bytes on unread. Start at {@code StreamRoutes}.
 */
@NullMarked
package dev.heddle.server.streams;

import org.jspecify.annotations.NullMarked;
