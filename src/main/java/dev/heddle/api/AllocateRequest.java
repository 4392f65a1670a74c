package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A master's heartbeat, with what it wants changed.
 *
 * @param responseId that of the last reply received
 * @param progress from 0 to 1
 * @param waitMs how long an empty reply may be delayed, waiting for something to report
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record AllocateRequest(
        Long responseId,
        @Nullable Double progress,
        long waitMs,
        List<Ask> asks,
        List<ContainerId> release,
        @Nullable Blacklist blacklist,
        List<ResizeRequest> resize) {

    /** Hosts, node ids or racks to avoid from now on, and to stop avoiding. */
    public record Blacklist(List<String> add, List<String> remove) {
        public Blacklist {
            add = Checks.list("add", add);
            remove = Checks.list("remove", remove);
            add.forEach(place -> Checks.name("an entry of add", place));
        }
    }

    public AllocateRequest {
        Checks.required("responseId", responseId);
        if (progress != null && !(progress >= 0 && progress <= 1)) {
            throw new IllegalArgumentException("progress is " + progress + "; it must be from 0 to 1");
        }
        Checks.range("waitMs", waitMs, 0, Long.MAX_VALUE);
        asks = Checks.list("asks", asks);
        release = Checks.list("release", release);
        resize = Checks.list("resize", resize);
        Checks.range("the length of resize", resize.size(), 0, ResizeRequest.MAX_OPEN);
    }

    /** A call that resizes nothing. */
    public AllocateRequest(
            Long responseId,
            @Nullable Double progress,
            long waitMs,
            List<Ask> asks,
            List<ContainerId> release,
            @Nullable Blacklist blacklist) {
        this(responseId, progress, waitMs, asks, release, blacklist, List.of());
    }

    public static AllocateRequest of(long responseId, Ask... asks) {
        return new AllocateRequest(responseId, null, 0, List.of(asks), List.of(), null);
    }

    public AllocateRequest waiting(long waitMs) {
        return new AllocateRequest(responseId, progress, waitMs, asks, release, blacklist, resize);
    }

    public AllocateRequest releasing(List<ContainerId> release) {
        return new AllocateRequest(responseId, progress, waitMs, asks, release, blacklist, resize);
    }
}
