package dev.heddle.agent.container;

import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.journal.AgentJournal;
import dev.heddle.agent.journal.NodeContainerRecord;
import dev.heddle.agent.journal.RecoveredNodeState;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Launch;
import dev.heddle.api.NodeReply;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnVcores;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.dispatch.DispatcherThread;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.dispatch.StateMachine;
import dev.heddle.dispatch.SteadyClock;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts and stops the node's containers for other threads. A call returns once the dispatcher has handled it, and
 * throws a 503 {@link ProblemException} if the agent is closed. Never call it on the dispatcher's thread.
 */
public final class ContainerService implements AutoCloseable {
    /** A master's start, with the time at which its token expires. */
    public record Granted(NodeReply.Start start, long tokenExpiresAtMs) {}

    private static final Logger LOG = LoggerFactory.getLogger(ContainerService.class);
    private static final int QUEUE_CAPACITY = 1024;

    private final ContainerStatuses statuses = new ContainerStatuses();
    private final LaunchMemory memory = new LaunchMemory(Runtime.getRuntime().maxMemory() / 8);
    private final AgentJournal journal;
    private final DispatcherThread thread;
    private final ContainerManager manager;
    private final boolean servesRpc;

    private ContainerService(NodeDescription node, Path journalFile, ContainerSteps steps, SteadyClock clock) {
        Dispatcher dispatcher = new Dispatcher(clock);
        journal = new AgentJournal(journalFile);
        thread = new DispatcherThread(
                "agent-dispatcher",
                dispatcher,
                QUEUE_CAPACITY,
                this::flush,
                failure -> LOG.error("An event failed", failure));
        servesRpc = node.servesRpc();
        NodeResourcePool resourcePool =
                new NodeResourcePool(node.size(), node.gpus(), servesRpc ? YarnVcores.ONE_EACH : YarnVcores.SCHEDULED);
        manager = new ContainerManager(
                new LifeCycleContext(dispatcher, thread, journal, steps, resourcePool, memory, statuses));
    }

    /** Creates the service, and recovers the containers that a previous agent left in the data directory. */
    public static ContainerService recover(
            NodeDescription node, AgentDataDir dataDir, ContainerSteps steps, SteadyClock clock) throws IOException {
        Path journalFile = dataDir.stateFile("journal");
        ContainerService containers = new ContainerService(node, journalFile, steps, clock);
        containers.manager.recover(RecoveredNodeState.read(journalFile));
        containers.flush();
        containers.thread.start();
        return containers;
    }

    public static List<StateMachine<?, ?, ?>> tables() {
        return List.of(NodeContainer.TABLE, NodeApp.TABLE);
    }

    public ContainerStatuses statuses() {
        return statuses;
    }

    private NodeReply.Start sized(NodeReply.Start start) {
        return start.launch().dialect() != Launch.Dialect.YARN
                ? start
                : new NodeReply.Start(
                        start.containerId(),
                        start.user(),
                        asOnNodeManager(start.resources()),
                        start.launch(),
                        start.avoidGpus(),
                        start.staging(),
                        start.yarn());
    }

    /** Where a site schedules by memory alone, a container still has the CPU weight of one vcore, as its token says. */
    private Resources asOnNodeManager(Resources size) {
        return servesRpc ? YarnVcores.ofContainer(size) : size;
    }

    /** Carries out a server's commands. Stops come first, so a launch that is stopped in the same reply never runs. */
    public void applyCommands(NodeReply reply) {
        acceptLaunches(() -> {
            if (reply.resources() != null || reply.rmIdentifier() != null) {
                manager.withdrawOnly(reply.withdrawnGpus());
            }
            if (reply.resources() != null) {
                manager.resize(reply.resources());
            }
            reply.signal().forEach(manager::signal);
            reply.stop().forEach(manager::stop);
            reply.resize()
                    .forEach(command -> manager.resizeContainer(new NodeReply.Resize(
                            command.containerId(), command.id(), asOnNodeManager(command.resources()))));
            for (NodeReply.Start start : reply.launch()) {
                manager.reviveFor(start.containerId());
                if (!manager.start(sized(start), 0)) {
                    manager.stop(
                            start.containerId(),
                            new NodeContainerRecord.Stop(ExitReason.KILLED, "its application has ended"));
                }
            }
            reply.forget().forEach(manager::forget);
            reply.finishedApps().forEach(manager::finish);
        });
    }

    /** Returns the ids that were refused because their application is over. */
    public Set<ContainerId> start(List<Granted> starts) {
        Set<ContainerId> refused = new HashSet<>();
        acceptLaunches(() -> {
            for (Granted granted : starts) {
                if (!manager.start(granted.start(), granted.tokenExpiresAtMs())) {
                    refused.add(granted.start().containerId());
                }
            }
        });
        return refused;
    }

    /** Begins to stop a container, or bars an unknown id from starting. {@code note} begins its diagnostics. */
    public void stop(ContainerId id, ExitReason reason, String note) {
        run(() -> manager.stop(id, new NodeContainerRecord.Stop(reason, note)));
    }

    public void signal(NodeReply.Signalling command) {
        run(() -> manager.signal(command));
    }

    /** Returns when every container has completed. Later starts are refused. */
    public void stopAll(ExitReason reason, String note) {
        call(() -> manager.stopAll(new NodeContainerRecord.Stop(reason, note))).join();
    }

    /** The applications that are not known to be over. */
    public List<AppId> runningApps() {
        return call(manager::runningApps);
    }

    /** Leaves the containers running. A container whose start is already journaled still starts. */
    @Override
    public void close() {
        thread.close();
        journal.close();
    }

    private void flush() {
        journal.flush(manager::snapshot);
    }

    /** Waits until launches that did not fit in memory are on disk, which keeps the caller from sending more. */
    private void acceptLaunches(Runnable work) {
        call(() -> {
                    work.run();
                    return memory.takeWrites();
                })
                .join();
    }

    private void run(Runnable work) {
        call(() -> {
            work.run();
            return true;
        });
    }

    private <T> T call(Supplier<T> work) {
        Executor dispatcher = task -> {
            if (!thread.offer(Lane.CLUSTER, task)) {
                throw ProblemException.unavailable("the agent is stopping or overloaded");
            }
        };
        try {
            return CompletableFuture.supplyAsync(work, dispatcher).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof ProblemException refusal ? refusal : e;
        }
    }
}
