package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The logs of finished containers, as their node hands them to the server.
 *
 * @param aggregation news from a node that also aggregates logs as a NodeManager does
 */
public record LogBatch(
        List<Entry> containers,

        @Experimental @JsonInclude(JsonInclude.Include.NON_EMPTY)
        List<LogAggregationState> aggregation) {
    public static final int MAX_CONTAINERS = 1000;
    public static final int MAX_LOGS = 1000;

    /** A file's name has up to 255 bytes, and each may be written as four characters. */
    private static final int MAX_NAME_LENGTH = 4 * 255;

    @Internal
    public LogBatch {
        containers = Checks.list("containers", containers);
        Checks.range("the number of containers", containers.size(), 0, MAX_CONTAINERS);
        aggregation = Checks.list("aggregation", aggregation);
        Checks.range("the length of aggregation", aggregation.size(), 0, MAX_CONTAINERS);
    }

    public LogBatch(List<Entry> containers) {
        this(containers, List.of());
    }

    /** All logs of one container. An empty {@code stdout} or {@code stderr} may be left out. */
    public record Entry(ContainerId containerId, List<Log> logs) {
        public Entry {
            Checks.required("containerId", containerId);
            logs = Checks.list("logs", logs);
            Checks.range("the number of logs", logs.size(), 0, MAX_LOGS);
        }
    }

    /**
     * One log.
     *
     * @param size the position of its end, which counts the gap
     * @param data all bytes outside the gap, in Base64; left out if they were sent before, as {@link LogPart}s
     * @param deflated whether {@code data} is compressed in the zlib format
     */
    public record Log(
            String name,
            long size,
            @Nullable LogGap gap,
            @Nullable String data,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean deflated) {
        @Internal
        public Log {
            Checks.range("the length of name", Checks.required("name", name).length(), 1, MAX_NAME_LENGTH);
            Checks.range("size", size, gap == null ? 0 : gap.end(), Long.MAX_VALUE);
        }

        public Log(String name, long size, @Nullable LogGap gap, @Nullable String data) {
            this(name, size, gap, data, false);
        }

        @Internal
        public long keptBytes() {
            return gap == null ? size : size - gap.length();
        }
    }

    @Internal
    public static byte[] decode(String data) {
        try {
            return Base64.getDecoder().decode(data);
        } catch (IllegalArgumentException e) {
            throw ProblemException.invalid("data is not Base64: " + e.getMessage());
        }
    }
}
