package dev.heddle.hadoop.containers;

import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.api.StartReply;
import dev.heddle.hadoop.records.LaunchContexts;
import dev.heddle.hadoop.records.ProtocolProxy;
import dev.heddle.hadoop.records.SubmissionOptions;
import dev.heddle.hadoop.records.YarnIds;
import dev.heddle.hadoop.records.YarnRecords;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.ContainerUpdateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.ContainerUpdateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerStatusesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerStatusesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.IncreaseContainersResourceRequest;
import org.apache.hadoop.yarn.api.protocolrecords.IncreaseContainersResourceResponse;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerResponse;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersResponse;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersResponse;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.SerializedException;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** The calls from a master to one node that Heddle supports: starting, updating, signalling, stopping and inspecting containers. */
public record NodeProtocol(NodeCalls agent) {
    public static final String NEEDS_TOKEN = "a container is started with the token that allocate gave with it";

    public static ContainerManagementProtocol open(NodeCalls agent, Function<ProblemException, Exception> refusals) {
        return new ProtocolProxy(new NodeProtocol(agent), refusals).as(ContainerManagementProtocol.class);
    }

    public StartContainersResponse startContainers(StartContainersRequest request) throws InvalidToken {
        List<ContainerId> ids = new ArrayList<>();
        List<NodeCalls.Start> items = new ArrayList<>();
        Map<ContainerId, SerializedException> failed = new HashMap<>();
        for (StartContainerRequest start : request.getStartContainerRequests()) {
            Token token = start.getContainerToken();
            ContainerId id = YarnIds.toYarn(agent.containerOf(token));
            try {
                items.add(new NodeCalls.Start(
                        token,
                        LaunchContexts.fromYarn(start.getContainerLaunchContext()),
                        SubmissionOptions.aclsOf(start.getContainerLaunchContext())));
                ids.add(id);
            } catch (IllegalArgumentException e) {
                failed.put(id, failure(String.valueOf(e.getMessage())));
            }
        }
        StartReply reply = agent.start(items);
        reply.failed().forEach(each -> failed.put(ids.get(each.index()), failure(each.detail())));
        Map<String, ByteBuffer> serviceData = new HashMap<>();
        reply.serviceData()
                .forEach((name, data) -> serviceData.put(
                        name, ByteBuffer.wrap(Base64.getDecoder().decode(data))));
        return StartContainersResponse.newInstance(
                serviceData, reply.succeeded().stream().map(YarnIds::toYarn).toList(), failed);
    }

    public StopContainersResponse stopContainers(StopContainersRequest request) {
        List<ContainerId> stopped = new ArrayList<>();
        Map<ContainerId, SerializedException> failed = forEach(request.getContainerIds(), id -> {
            agent.stop(YarnIds.fromYarn(id));
            stopped.add(id);
        });
        return StopContainersResponse.newInstance(stopped, failed);
    }

    /** A master hears of a new size only once it is in force, so this merely checks that the node has the container. */
    public ContainerUpdateResponse updateContainer(ContainerUpdateRequest request) throws InvalidToken {
        List<ContainerId> updated = new ArrayList<>();
        List<ContainerId> ids = new ArrayList<>();
        for (Token token : request.getContainersToUpdate()) {
            ids.add(YarnIds.toYarn(agent.containerOf(token)));
        }
        Map<ContainerId, SerializedException> failed = forEach(
                ids,
                id -> updated.add(
                        YarnIds.toYarn(agent.status(YarnIds.fromYarn(id)).containerId())));
        return ContainerUpdateResponse.newInstance(updated, failed);
    }

    public IncreaseContainersResourceResponse increaseContainersResource(IncreaseContainersResourceRequest request)
            throws InvalidToken {
        ContainerUpdateResponse response =
                updateContainer(ContainerUpdateRequest.newInstance(request.getContainersToIncrease()));
        return IncreaseContainersResourceResponse.newInstance(
                response.getSuccessfullyUpdatedContainers(), response.getFailedRequests());
    }

    public GetContainerStatusesResponse getContainerStatuses(GetContainerStatusesRequest request) {
        List<ContainerStatus> statuses = new ArrayList<>();
        Map<ContainerId, SerializedException> failed = forEach(
                request.getContainerIds(), id -> statuses.add(YarnRecords.toYarn(agent.status(YarnIds.fromYarn(id)))));
        return GetContainerStatusesResponse.newInstance(statuses, failed);
    }

    public SignalContainerResponse signalToContainer(SignalContainerRequest request) throws YarnException {
        if (request.getContainerId() == null || request.getCommand() == null) {
            throw new YarnException("the request needs a container and a command");
        }
        agent.signal(YarnRecords.signal(YarnIds.fromYarn(request.getContainerId()), request.getCommand()));
        return org.apache.hadoop.yarn.util.Records.newRecord(SignalContainerResponse.class);
    }

    /** Returns the refusals that concern one container. Any other failure ends the whole call. */
    private static Map<ContainerId, SerializedException> forEach(List<ContainerId> ids, Consumer<ContainerId> action) {
        Map<ContainerId, SerializedException> failed = new HashMap<>();
        for (ContainerId id : ids) {
            try {
                action.accept(id);
            } catch (ProblemException e) {
                if (!e.code().equals(Problem.NOT_FOUND) && !e.code().equals(Problem.FORBIDDEN)) {
                    throw e;
                }
                failed.put(id, failure(e.problem().detail()));
            }
        }
        return failed;
    }

    /** Not an {@link InvalidToken} even for a bad token: Hadoop cannot read a nested class back from this record. */
    private static SerializedException failure(String detail) {
        return SerializedException.newInstance(new YarnException(detail));
    }
}
