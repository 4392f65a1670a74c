package dev.heddle.cli.logs;

import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.LogGap;
import dev.heddle.api.ProblemException;
import dev.heddle.cli.terminal.TextFormat;
import dev.heddle.client.HeddleClient;
import dev.heddle.client.LogChunk;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads one log of one container. Its offset moves only after bytes are passed on, so none is lost or repeated. */
final class LogReader {
    enum Result {
        BYTES,
        NOTHING,
        END
    }

    /** A smaller chunk means the current end. Waiting for an empty one could follow a busy log for ever. */
    private static final int CAUGHT_UP_BYTES = 16 << 10;

    /** Large chunks need fewer requests, so the open logs share this much. */
    private static final int ALL_CHUNKS_BYTES = 16 << 20;

    private static final int MIN_CHUNK_BYTES = 1 << 20;

    private final HeddleClient client;
    private final Container container;
    private final String name;
    private final OutputMerger.Sink sink;
    private final LogLosses losses;
    private @Nullable Integer tailLines;
    private long offset;
    private boolean beforeGap;

    /** With {@code tailLines}, reading begins that many lines before the log's present end. */
    LogReader(
            HeddleClient client,
            Container container,
            String name,
            OutputMerger merger,
            LogLosses losses,
            @Nullable Integer tailLines) {
        this.client = client;
        this.container = container;
        this.name = name;
        this.sink = merger.open(container, name);
        this.losses = losses;
        this.tailLines = tailLines;
    }

    /** Whether the refusal is of the caller, and so holds for all of an application's logs. */
    static boolean isDenial(ProblemException refusal) {
        return refusal.status() == 401 || refusal.status() == 403;
    }

    ContainerId containerId() {
        return container.id();
    }

    /** @param logsOpen how many logs are being read at once */
    Result read(Duration wait, int logsOpen) {
        LogChunk chunk = tailLines != null
                ? client.logTail(container.id(), name, tailLines)
                : client.log(
                        container.id(), name, offset, wait, Math.max(MIN_CHUNK_BYTES, ALL_CHUNKS_BYTES / logsOpen));
        tailLines = null;
        if (chunk.offset() < offset
                && LogGap.opening(chunk.bytes(), chunk.offset()).isEmpty()) {
            losses.add(label() + " was truncated or deleted by its task, so some of it may be missing");
            offset = 0;
            return Result.BYTES;
        }
        sink.accept(withoutNotice(chunk));
        offset = chunk.nextOffset();
        beforeGap = chunk.beforeGap();
        return chunk.complete() ? Result.END : chunk.bytes().length > 0 ? Result.BYTES : Result.NOTHING;
    }

    /** Reads what there is, and finishes. */
    void readToPresentEnd() {
        try {
            long before;
            do {
                before = offset;
            } while (read(Duration.ZERO, 1) == Result.BYTES && (beforeGap || offset - before >= CAUGHT_UP_BYTES));
        } finally {
            finish();
        }
    }

    /** Hands on a last line that has no line feed. */
    void finish() {
        sink.flush();
    }

    /** Whether the container is known to have run, so that it has a log. */
    boolean hasStarted() {
        return container.startedAt() != null || offset > 0;
    }

    void giveUp(ProblemException cause) {
        losses.add("cannot read " + (offset > 0 ? "the rest of " : "") + label() + ": " + cause.getMessage());
    }

    /** Removes the notice of a gap and reports it on stderr, since it is not the task's output. */
    private byte[] withoutNotice(LogChunk chunk) {
        byte[] bytes = chunk.bytes();
        LogGap gap = LogGap.opening(bytes, chunk.offset()).orElse(null);
        if (gap == null) {
            return bytes;
        }
        long from = Math.max(offset, gap.start());
        losses.add((gap.end() - from) + " bytes of " + label() + " are missing, from position " + from
                + ", because the logs outgrew the node's --log-max-size");
        return Arrays.copyOfRange(bytes, (int) (gap.end() - chunk.offset()), bytes.length);
    }

    private String label() {
        return name + " of " + TextFormat.label(container);
    }
}
