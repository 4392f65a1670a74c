package dev.heddle.agent.stream;

import dev.heddle.api.StreamEnd;
import java.io.IOException;

/** What the node does with one stream. */
interface StreamSession {
    /**
     * Runs on a thread of its own, once the caller has connected, and returns the last frame. An exception's message is
     * sent to the caller, if it is still there.
     */
    StreamEnd serve(NodeStream stream) throws IOException;
}
