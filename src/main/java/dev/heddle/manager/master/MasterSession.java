package dev.heddle.manager.master;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Grant;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.RegisterReply;
import dev.heddle.api.YarnOptions;
import dev.heddle.dispatch.Event;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.container.UnsignedGrant;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.runtime.ResponseSequence;
import dev.heddle.scheduler.Scheduler;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One registration of a master: its undelivered grants and node updates, and its parked allocate call. */
public final class MasterSession {
    private final RMContext context;
    private final AttemptId attempt;
    private final MasterNotifications notifications;
    private final ResponseSequence<UnsignedReply> responses;
    private final List<RMContainer> newGrants = new ArrayList<>();
    private final Map<NodeId, AllocateReply.NodeUpdate> nodeUpdates = new LinkedHashMap<>();
    private final NodeTokens nodeTokens;

    private @Nullable CompletableFuture<UnsignedReply> parked;
    private boolean wakeUpPosted;

    /** The sequence number of the commit that stores the last launch that the master sent. */
    private long launchCommitSequence;

    /** Posted when there is something to tell a master whose allocate call is parked. */
    public record WakeUp(MasterSession session) implements Event {}

    MasterSession(RMContext context, AttemptId attempt, MasterNotifications notifications) {
        this.context = context;
        this.attempt = attempt;
        this.notifications = notifications;
        this.nodeTokens = new NodeTokens(context, attempt);
        this.responses = new ResponseSequence<>(context.random());
    }

    ResponseSequence<UnsignedReply> responses() {
        return responses;
    }

    RegisterReply registerReply(RMApp app, List<RMContainer> containers, Map<String, Integer> granted) {
        Map<NodeId, String> tokens = new LinkedHashMap<>();
        List<Grant> grants =
                handOver(containers, tokens).stream().map(UnsignedGrant::sign).toList();
        YarnOptions yarn = AppOwner.of(app).yarn();
        return new RegisterReply(
                responses.currentId(),
                app.queue(),
                context.scheduler().largestNode(),
                grants,
                granted,
                tokens,
                yarn.nodeLabel(),
                yarn.acls());
    }

    /** A master need not resend a launch after any reply, so even an empty reply waits until the launch is stored. */
    void launchArrived() {
        launchCommitSequence = context.journal().commitSequence();
    }

    void granted(RMContainer container) {
        newGrants.add(container);
        wakeUp();
    }

    void nodeChanged(AllocateReply.NodeUpdate update) {
        nodeUpdates.put(update.nodeId(), update);
        wakeUp();
    }

    /** Answers the parked call through an event, so that all updates of one step go in one reply. */
    void wakeUp() {
        if (parked != null && !wakeUpPosted) {
            wakeUpPosted = true;
            context.dispatcher().post(new WakeUp(this));
        }
    }

    void answerOrPark(CompletableFuture<UnsignedReply> call, long waitMs) {
        if (!hasUpdates() && context.longPolls().park(call, waitMs, this::answerParked)) {
            parked = call;
        } else {
            answer(call);
        }
    }

    public void answerParked() {
        wakeUpPosted = false;
        CompletableFuture<UnsignedReply> call = unpark();
        if (call != null) {
            answer(call);
        }
    }

    /** Refuses the call that is parked, if there is one. */
    void close(ProblemException why) {
        CompletableFuture<UnsignedReply> call = unpark();
        if (call != null) {
            context.journal().refuseWhenDurable(call, why);
        }
    }

    private @Nullable CompletableFuture<UnsignedReply> unpark() {
        CompletableFuture<UnsignedReply> call = parked;
        parked = null;
        if (call != null) {
            context.longPolls().unpark(call);
        }
        return call;
    }

    private boolean hasUpdates() {
        return !newGrants.isEmpty() || notifications.anyUnsent() || !nodeUpdates.isEmpty();
    }

    private void answer(CompletableFuture<UnsignedReply> call) {
        boolean hasUpdates = hasUpdates();
        Map<NodeId, String> tokens = new LinkedHashMap<>();
        List<UnsignedGrant> grants = handOver(newGrants, tokens);
        nodeTokens.addRenewals(tokens);
        Scheduler scheduler = context.scheduler();
        AllocateReply rest = new AllocateReply(
                responses.currentId(),
                List.of(),
                notifications.completions().send(),
                tokens,
                scheduler.headroom(attempt.app()),
                scheduler.availableNodes(),
                notifications.sendWarnings(),
                List.copyOf(nodeUpdates.values()),
                notifications.sendResized());
        UnsignedReply reply = new UnsignedReply(grants, rest);
        newGrants.clear();
        nodeUpdates.clear();
        if (hasUpdates || !context.journal().isDurable(launchCommitSequence)) {
            context.journal().replyWhenDurable(call, reply);
        } else {
            call.complete(reply);
        }
    }

    /** Adds the node tokens that the master does not have yet to {@code tokens}. */
    private List<UnsignedGrant> handOver(List<RMContainer> containers, Map<NodeId, String> tokens) {
        List<UnsignedGrant> grants = new ArrayList<>(containers.size());
        for (RMContainer container : containers) {
            if (!container.launchedByServer()) {
                container.acquire();
            }
            grants.add(container.toGrant());
            nodeTokens.addIfDue(container.node(), tokens);
        }
        return grants;
    }
}
