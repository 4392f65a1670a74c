package dev.heddle.manager.master;

import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.ResizeRequest;
import dev.heddle.api.ResizeResult;
import dev.heddle.api.ResizeResult.Refusal;
import dev.heddle.api.Resources;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.container.PendingResize;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.Growth;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A master's unanswered requests for new sizes, one for each container. A request waits until its container runs and
 * has no other size on its way, then for room if it grows, and then for the node. Only that last step is stored: after a
 * restart the master sends its requests again, as it does its asks.
 */
final class MasterResizes {
    /** A request, and the scheduler's memory for its growth. */
    private static final int REQUEST_BYTES = 1536;

    private enum Stage {
        FOR_CONTAINER,
        FOR_ROOM,
        FOR_NODE
    }

    private static final class Request {
        final RMContainer container;
        final Resources size;
        Stage waits = Stage.FOR_CONTAINER;

        Request(RMContainer container, Resources size) {
            this.container = container;
            this.size = size;
        }
    }

    private final RMContext context;
    private final RMApp app;
    private final MasterNotifications notifications;
    private final Runnable wakeMaster;
    private final Map<ContainerId, Request> open = new LinkedHashMap<>();

    MasterResizes(RMContext context, RMApp app, MasterNotifications notifications, Runnable wakeMaster) {
        this.context = context;
        this.app = app;
        this.notifications = notifications;
        this.wakeMaster = wakeMaster;
    }

    void request(ResizeRequest sent) {
        ContainerId id = sent.containerId();
        notifications.withdrawResize(id);
        RMContainer container = app.containers().find(id);
        if (container == null) {
            drop(id);
            answer(new ResizeResult(id, null, Refusal.NOT_LIVE, app.id() + " has no live container " + id));
            return;
        }
        Request request = new Request(container, sent.resources().over(sizeAhead(container)));
        Request earlier = open.get(id);
        if (earlier != null && earlier.size.equals(request.size)) {
            return;
        }
        drop(id);
        ResizeResult refusal = refusalOf(request);
        if (refusal != null) {
            answer(refusal);
        } else {
            open.put(id, request);
            proceed(request);
        }
    }

    void containerStarted(RMContainer container) {
        Request request = open.get(container.id());
        if (request != null) {
            proceed(request);
        }
    }

    /** The queue or the node may have changed while it waited, so the request is checked again. */
    void granted(Growth growth, Allocation room) {
        Request request = open.get(growth.container());
        if (request == null || request.container.state() != Container.State.RUNNING) {
            context.scheduler().releaseGrowth(room);
            return;
        }
        ResizeResult refusal = refusalOf(request);
        if (refusal != null) {
            context.scheduler().releaseGrowth(room);
            answer(refusal);
        } else {
            send(request, room);
        }
    }

    /** The answer is not passed on if a later request has replaced the one that it is for. */
    void nodeAnswered(ResizeResult result) {
        Request request = open.get(result.containerId());
        if (request == null || request.waits == Stage.FOR_NODE) {
            answer(result);
        } else {
            proceed(request);
        }
    }

    void containerEnded(ContainerId id) {
        if (drop(id)) {
            answer(new ResizeResult(id, null, Refusal.NOT_LIVE, id + " ended before it was resized"));
        }
    }

    /** A size that is on its way to a node still takes effect. */
    void dropAll() {
        List.copyOf(open.keySet()).forEach(this::drop);
    }

    /** What the master would send again after a restart. */
    List<ResizeRequest> unanswered() {
        return open.values().stream()
                .map(request -> ResizeRequest.of(request.container.id(), request.size))
                .toList();
    }

    long bytes() {
        return (long) REQUEST_BYTES * open.size();
    }

    int count() {
        return open.size();
    }

    private void proceed(Request request) {
        RMContainer container = request.container;
        if (container.state() != Container.State.RUNNING || container.pendingResize() != null) {
            return;
        }
        Resources more = request.size.minus(container.resources()).max(Resources.NONE);
        if (request.size.equals(container.resources())) {
            answer(new ResizeResult(container.id(), request.size, null, null));
        } else if (more.isZero()) {
            send(request, null);
        } else {
            request.waits = Stage.FOR_ROOM;
            context.scheduler().askGrowth(container.id(), container.allocation(), more);
        }
    }

    private void send(Request request, @Nullable Allocation room) {
        request.waits = Stage.FOR_NODE;
        PendingResize.begin(context, request.container, request.size, room);
    }

    private boolean drop(ContainerId id) {
        Request request = open.remove(id);
        if (request != null && request.waits == Stage.FOR_ROOM) {
            context.scheduler().askGrowth(id, request.container.allocation(), Resources.NONE);
        }
        return request != null;
    }

    private void answer(ResizeResult result) {
        open.remove(result.containerId());
        notifications.resized(result);
        wakeMaster.run();
    }

    /** The size that the container will have unless its node refuses. */
    private static Resources sizeAhead(RMContainer container) {
        PendingResize pending = container.pendingResize();
        return pending == null ? container.resources() : pending.target();
    }

    private @Nullable ResizeResult refusalOf(Request request) {
        RMContainer container = request.container;
        Resources now = container.resources();
        Resources size = request.size;
        if (container.request().master()) {
            return refusal(
                    request, Refusal.INVALID, "a master's own container keeps the size in the application's spec");
        }
        if (!size.countable().equals(now.countable())) {
            return refusal(
                    request,
                    Refusal.INVALID,
                    "only memory and vcores can change; it has " + now + ", and cannot have " + size);
        }
        if ((size.memoryMb() == 0 && now.memoryMb() > 0) || (size.milliVcores() == 0 && now.milliVcores() > 0)) {
            return refusal(
                    request,
                    Refusal.INVALID,
                    "neither memory nor vcores can drop to zero; leave out what should stay as it is");
        }
        if (!container.node().canResize()) {
            return refusal(request, Refusal.UNSUPPORTED, PendingResize.unsupported(container));
        }
        if (open.size() >= ResizeRequest.MAX_OPEN && !open.containsKey(container.id())) {
            return refusal(
                    request,
                    Refusal.TOO_MANY,
                    ResizeRequest.MAX_OPEN + " other requests are unanswered; wait for some of them");
        }
        // Only what grows is checked, so a container that is already too large can still shrink.
        Resources grown = new Resources(
                size.memoryMb() > now.memoryMb() ? size.memoryMb() : 0,
                size.milliVcores() > now.milliVcores() ? size.milliVcores() : 0,
                Map.of());
        if (!grown.fitsIn(container.node().resources())) {
            return refusal(
                    request,
                    Refusal.TOO_LARGE,
                    "a container of " + size + " is larger than its node "
                            + container.node().id() + ", which has "
                            + container.node().resources());
        }
        try {
            context.scheduler().placement().checkSize(app.queue(), grown);
            return null;
        } catch (ProblemException tooLarge) {
            return refusal(request, Refusal.TOO_LARGE, tooLarge.problem().detail());
        }
    }

    private static ResizeResult refusal(Request request, Refusal refusal, String why) {
        return new ResizeResult(request.container.id(), request.container.resources(), refusal, why);
    }
}
