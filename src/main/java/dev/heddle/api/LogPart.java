package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * A piece of a log too large for a {@link LogBatch}, sent ahead of the batch that names the log.
 *
 * @param log the log's place in its container's list in the batch, from 0
 * @param number the piece's place, from 0
 * @param data in Base64; {@link #BYTES} bytes, or fewer in the last piece
 * @param inflatedSize if {@code data} is compressed in the zlib format, the number of bytes that it expands to
 * @param running whether it is a copy from a container that still runs. Then {@code log} is 0 for stderr and 1 for stdout,
 *     and the piece has the {@link #RUNNING_BYTES} from the position {@code number} times that, or as many as there are yet
 */
public record LogPart(
        ContainerId containerId,
        int log,
        int number,
        String data,
        @Nullable Integer inflatedSize,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean running) {
    public static final int BYTES = 1 << 20;

    /** The last piece is sent again as it grows, so those of a running container are smaller. */
    public static final int RUNNING_BYTES = 256 << 10;

    @Internal
    public LogPart {
        Checks.required("containerId", containerId);
        Checks.range("log", log, 0, LogBatch.MAX_LOGS - 1);
        Checks.range("number", number, 0, Integer.MAX_VALUE);
        Checks.required("data", data);
        Checks.range("inflatedSize", inflatedSize, 1, BYTES);
    }

    @Internal
    public LogPart(ContainerId containerId, int log, int number, String data, @Nullable Integer inflatedSize) {
        this(containerId, log, number, data, inflatedSize, false);
    }

    public LogPart(ContainerId containerId, int log, int number, String data) {
        this(containerId, log, number, data, null);
    }
}
