package dev.heddle.agent.masters;

import dev.heddle.agent.container.ContainerService;
import dev.heddle.agent.image.ImageLauncher;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Launch;
import dev.heddle.api.LaunchLimits;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.api.StartReply;
import dev.heddle.api.YarnOptions;
import dev.heddle.token.ContainerToken;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The calls with which a master starts, watches and stops its containers. Each {@code caller} has been admitted by
 * {@code access}.
 *
 * @param serviceData the auxiliary services' metadata for masters, in base64, by service name
 */
public record ContainerCalls(
        MasterAccess access,
        ContainerService containers,
        ImageLauncher images,
        Supplier<Map<String, String>> serviceData) {

    /** {@code token} checks the signature and the expiry, and throws a {@link ProblemException} if either is bad. */
    public record Start(Supplier<ContainerToken> token, Launch launch, Supplier<YarnOptions> yarn) {
        public Start(Supplier<ContainerToken> token, Launch launch) {
            this(token, launch, () -> YarnOptions.NONE);
        }
    }

    public StartReply start(AttemptId caller, List<Start> items) {
        Map<Integer, ContainerService.Granted> granted = new LinkedHashMap<>();
        List<StartReply.Failure> failed = new ArrayList<>();
        for (int index = 0; index < items.size(); index++) {
            ContainerId id = null;
            try {
                ContainerToken token = items.get(index).token().get();
                id = token.container();
                access.checkGrant(caller, token);
                LaunchLimits.check("launch", items.get(index).launch());
                images.checkCanRun(items.get(index).launch());
                NodeReply.Start start = new NodeReply.Start(
                        id,
                        token.user(),
                        token.resources(),
                        items.get(index).launch(),
                        null,
                        null,
                        items.get(index).yarn().get());
                granted.put(index, new ContainerService.Granted(start, token.expiresAtMs()));
            } catch (ProblemException e) {
                failed.add(
                        new StartReply.Failure(index, id, e.code(), e.problem().detail()));
            }
        }
        return startAll(granted, failed);
    }

    public ContainerStatus status(AttemptId caller, ContainerId id) {
        access.checkMayActOn(caller, id);
        return containers
                .statuses()
                .find(id)
                .orElseThrow(() -> ProblemException.notFound(
                        id + " has not been started on this node, or ended long ago; ask the server"));
    }

    public void stop(AttemptId caller, ContainerId id) {
        access.checkMayActOn(caller, id);
        containers.stop(id, ExitReason.RELEASED, "");
    }

    /** Does nothing to a container that has ended. */
    public void signal(AttemptId caller, NodeReply.Signalling command) {
        if (status(caller, command.containerId()).state() != ContainerStatus.State.COMPLETED) {
            containers.signal(command);
        }
    }

    private StartReply startAll(Map<Integer, ContainerService.Granted> granted, List<StartReply.Failure> failed) {
        Set<ContainerId> refused = containers.start(List.copyOf(granted.values()));
        List<ContainerId> succeeded = new ArrayList<>();
        granted.forEach((index, each) -> {
            ContainerId id = each.start().containerId();
            if (refused.contains(id)) {
                failed.add(new StartReply.Failure(index, id, Problem.ENDED, id.app() + " has ended"));
            } else {
                succeeded.add(id);
            }
        });
        failed.sort(Comparator.comparingInt(StartReply.Failure::index));
        return new StartReply(succeeded, failed, serviceData.get());
    }
}
