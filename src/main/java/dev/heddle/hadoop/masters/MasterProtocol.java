package dev.heddle.hadoop.masters;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Grant;
import dev.heddle.api.MasterAddress;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.api.RegisterReply;
import dev.heddle.api.Resources;
import dev.heddle.client.ApplicationMaster;
import dev.heddle.hadoop.records.AllocationRules;
import dev.heddle.hadoop.records.YarnExceptions;
import dev.heddle.hadoop.records.YarnIds;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.UpdatedContainer;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.apache.hadoop.yarn.exceptions.InvalidApplicationMasterRequestException;
import org.apache.hadoop.yarn.exceptions.InvalidContainerReleaseException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;

/**
 * Implements YARN's protocol from a master to the resource manager. While it lives, it hides a recovery
 * of the server: it registers again itself, so the framework neither restates its requests nor sees a container twice.
 */
public final class MasterProtocol implements ApplicationMasterProtocol {
    private final AttemptId attempt;
    private final ApplicationMaster master;
    private final AskTable asks;
    private final MasterReplies replies;
    private final ContainerUpdates updates;

    private final Supplier<byte[]> clientKey;
    private final AllocationRules allocations;
    private @Nullable String appLabel;
    private UnaryOperator<Resources> sizes = UnaryOperator.identity();
    private @Nullable MasterAddress address;
    private @Nullable AllocateResponse lastResponse;
    /** The server does not repeat a reply, so it is kept until it has been turned into a response. */
    private @Nullable AllocateReply undelivered;

    private boolean finished;

    /** {@code lookUp} gives a node's details, or throws soon. */
    public MasterProtocol(
            ApplicationMaster master,
            Function<NodeId, Node> lookUp,
            Supplier<byte[]> clientKey,
            GrantTokens tokens,
            AllocationRules allocations) {
        this.allocations = allocations;
        this.clientKey = clientKey;
        this.attempt = master.attemptId();
        this.master = master;
        this.updates = new ContainerUpdates(tokens);
        NodeDirectory nodes = new NodeDirectory(lookUp);
        this.asks = new AskTable(master::granted, nodes::rackOf);
        this.replies = new MasterReplies(attempt, nodes, tokens);
    }

    @Override
    public synchronized RegisterApplicationMasterResponse registerApplicationMaster(
            RegisterApplicationMasterRequest request) throws YarnException {
        if (address != null) {
            // Callers look for these words.
            throw new InvalidApplicationMasterRequestException(
                    "Application Master is already registered : " + attempt.app());
        }
        if (!request.getPlacementConstraints().isEmpty()) {
            throw YarnExceptions.unsupported("registerApplicationMaster with placement constraints");
        }
        MasterAddress given = new MasterAddress(request.getHost(), request.getRpcPort(), request.getTrackingUrl());
        ByteBuffer key = UserGroupInformation.isSecurityEnabled() ? ByteBuffer.wrap(clientKey.get()) : null;
        RegisterReply registration = master.register(given);
        AllocationRules.Workers workers = allocations.forWorkers(registration.queue(), registration.maxResources());
        sizes = workers.size();
        appLabel = registration.nodeLabel();
        RegisterApplicationMasterResponse response = replies.of(registration, workers);
        response.setClientToAMTokenMasterKey(key);
        updates.adopt(response.getContainersFromPreviousAttempts());
        address = given;
        return response;
    }

    @Override
    public synchronized AllocateResponse allocate(AllocateRequest request) throws YarnException {
        registeredAddress();
        int lastId = lastResponse == null ? 0 : lastResponse.getResponseId();
        if (lastResponse != null && next(request.getResponseId()) == lastId) {
            return lastResponse;
        }
        if (request.getResponseId() != lastId) {
            throw new InvalidApplicationMasterRequestException("Invalid responseId in AllocateRequest from " + attempt
                    + ": it is " + request.getResponseId() + ", and must be " + lastId);
        }
        // Heartbeats go on for a moment after another thread has finished.
        AllocateResponse response = finished ? replies.nothingNew() : exchange(request);
        response.setResponseId(next(lastId));
        lastResponse = response;
        return response;
    }

    @Override
    public synchronized FinishApplicationMasterResponse finishApplicationMaster(FinishApplicationMasterRequest request)
            throws YarnException {
        MasterAddress registered = registeredAddress();
        if (!finished) {
            moveTrackingUrl(registered, request.getTrackingUrl());
            finish(request.getFinalApplicationStatus(), Objects.requireNonNullElse(request.getDiagnostics(), ""));
            finished = true;
        }
        return FinishApplicationMasterResponse.newInstance(true);
    }

    private AllocateResponse exchange(AllocateRequest request) throws YarnException {
        List<AskRow> rows = AskRows.of(request, sizes, appLabel);
        release(request);
        ResourceBlacklistRequest blacklist = request.getResourceBlacklistRequest();
        if (blacklist != null) {
            blacklist.getBlacklistAdditions().stream()
                    .filter(AskRows::canBePlace)
                    .forEach(master::blacklist);
            blacklist.getBlacklistRemovals().forEach(master::unblacklist);
        }
        float progress = request.getProgress();
        master.progress(progress > 0 ? Math.min(progress, 1) : 0);
        rows.forEach(asks::set);
        asks.changes().forEach(master::ask);
        request.getUpdateRequests()
                .forEach(update -> updates.request(update, (id, size) -> master.resize(id, sizes.apply(size))));
        AllocateReply reply = undelivered == null ? send() : undelivered;
        undelivered = reply;
        // Signing tokens may throw, so the steps up to the response can be repeated.
        List<UpdatedContainer> resized = updates.resized(reply.resized());
        List<Grant> grants = startable(reply.allocated());
        AllocateResponse response = replies.of(reply, grants);
        undelivered = null;
        asks.answered(grants);
        updates.answer(reply.resized(), resized, response);
        return response;
    }

    private AllocateReply send() throws InvalidResourceRequestException {
        try {
            return master.allocate(Duration.ZERO);
        } catch (ProblemException e) {
            if (e.status() < 500 && !e.isBusy()) {
                asks.refused();
            }
            if (e.code().equals(Problem.INVALID)) {
                throw new InvalidResourceRequestException(e.problem().detail());
            }
            throw e;
        }
    }

    private void release(AllocateRequest request) throws InvalidContainerReleaseException {
        List<ContainerId> ids =
                request.getReleaseList().stream().map(YarnIds::fromYarn).toList();
        for (ContainerId id : ids) {
            if (!id.app().equals(attempt.app())) {
                throw new InvalidContainerReleaseException(id + " does not belong to " + attempt.app());
            }
        }
        ids.forEach(replies::noteRelease);
        ids.forEach(master::release);
    }

    /** A YARN master starts its own containers, which it cannot on a node that serves no routes. */
    private List<Grant> startable(List<Grant> grants) {
        List<Grant> startable = new ArrayList<>();
        for (Grant grant : grants) {
            if (grant.nodeUrl() == null) {
                master.release(grant.containerId());
                master.blacklist(grant.nodeId().toString());
            } else {
                startable.add(grant);
            }
        }
        return startable;
    }

    /** Masters name their history page, or none, as they finish, and only a registration carries a URL. */
    private void moveTrackingUrl(MasterAddress registered, @Nullable String url) {
        if (Objects.requireNonNullElse(url, "").equals(Objects.requireNonNullElse(registered.trackingUrl(), ""))) {
            return;
        }
        try {
            master.register(new MasterAddress(registered.host(), registered.port(), url));
        } catch (ProblemException e) {
            if (!e.code().equals(Problem.ENDED)) {
                throw e;
            }
        }
    }

    private void finish(@Nullable FinalApplicationStatus given, String diagnostics) {
        FinalApplicationStatus status = Objects.requireNonNullElse(given, FinalApplicationStatus.UNDEFINED);
        String noted = ("its master finished with " + status + ". " + diagnostics).strip();
        switch (status) {
            case SUCCEEDED, FAILED, KILLED -> master.finish(FinalStatus.valueOf(status.name()), diagnostics);
            case ENDED -> master.finish(FinalStatus.SUCCEEDED, noted);
            case UNDEFINED -> master.finish(FinalStatus.FAILED, noted);
        }
    }

    private MasterAddress registeredAddress() throws ApplicationMasterNotRegisteredException {
        if (address == null) {
            throw new ApplicationMasterNotRegisteredException("the master of " + attempt + " has not registered");
        }
        return address;
    }

    private static int next(int responseId) {
        return (responseId + 1) & Integer.MAX_VALUE;
    }
}
