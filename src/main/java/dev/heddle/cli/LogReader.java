package dev.heddle.cli;

import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ProblemException;
import dev.heddle.client.HeddleClient;
import dev.heddle.client.LogChunk;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A position in one log of one container. It moves only when bytes were handed on, so none is lost or doubled. */
final class LogReader {
    enum Result {
        BYTES,
        NOTHING,
        END
    }

    /** Less than a server ever cuts a chunk to. Waiting for an empty one instead could follow a busy log for ever. */
    private static final int CAUGHT_UP_BYTES = 16 << 10;

    private static final int MAX_TRIES_OVER_LIMIT = 30;
    private static final long REST_OVER_LIMIT_MS = 1_000;

    private final HeddleClient client;
    private final Container container;
    private final String name;
    private final OutputMerger.Sink sink;
    private @Nullable Integer tailLines;
    private long offset;

    /** With {@code tailLines}, reading begins that many lines before the log's present end. */
    LogReader(HeddleClient client, Container container, String name, OutputMerger merger, @Nullable Integer tailLines) {
        this.client = client;
        this.container = container;
        this.name = name;
        this.sink = merger.open(container, name);
        this.tailLines = tailLines;
    }

    ContainerId containerId() {
        return container.id();
    }

    Result read(Duration wait) {
        LogChunk chunk = tailLines != null
                ? client.logTail(container.id(), name, tailLines)
                : client.log(container.id(), name, offset, wait);
        tailLines = null;
        offset = chunk.nextOffset();
        sink.accept(chunk.bytes());
        return chunk.complete() ? Result.END : chunk.bytes().length > 0 ? Result.BYTES : Result.NOTHING;
    }

    /** Reads what there is, and finishes. */
    void readToPresentEnd() {
        try {
            long before;
            do {
                before = offset;
            } while (readWithinLimits() == Result.BYTES && offset - before >= CAUGHT_UP_BYTES);
        } finally {
            finish();
        }
    }

    /** A 429 is about the user and not the log, so it is waited out even if the client gives up at once. */
    private Result readWithinLimits() {
        for (int tries = 1; ; tries++) {
            try {
                return read(Duration.ZERO);
            } catch (ProblemException e) {
                if (e.status() != 429 || tries == MAX_TRIES_OVER_LIMIT) {
                    throw e;
                }
                Watcher.sleep(REST_OVER_LIMIT_MS);
            }
        }
    }

    /** Hands on a last line that has no line feed. */
    void finish() {
        sink.flush();
    }

    String describeLoss(ProblemException cause) {
        return "cannot read " + (offset > 0 ? "the rest of " : "") + name + " of " + Text.label(container) + ": "
                + cause.getMessage();
    }
}
