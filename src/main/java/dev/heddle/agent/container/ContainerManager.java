package dev.heddle.agent.container;

import dev.heddle.agent.journal.ContainerIdSet;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.journal.JournalEntry;
import dev.heddle.agent.journal.NodeAppRecord;
import dev.heddle.agent.journal.NodeContainerRecord;
import dev.heddle.agent.journal.RecoveredNodeState;
import dev.heddle.api.AppId;
import dev.heddle.api.AvoidedGpus;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Launch;
import dev.heddle.api.NodeReply;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import java.io.IOException;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds the node's containers and applications, and queues starts that do not fit. Dispatcher thread only. */
final class ContainerManager {
    private final LifeCycleContext context;
    private final Map<ContainerId, NodeContainer> containers = new LinkedHashMap<>();
    private final Map<AppId, NodeApp> apps = new LinkedHashMap<>();
    private final Set<NodeContainer> queued = new LinkedHashSet<>();
    private final CompletableFuture<Void> emptied = new CompletableFuture<>();
    private final NodeResizes resizes;
    private boolean closing;

    ContainerManager(LifeCycleContext context) {
        this.context = context;
        this.resizes = new NodeResizes(context, this::admit);
        context.dispatcher().register(NodeEvent.Queued.class, event -> enqueue(event.container()));
        context.dispatcher().register(NodeEvent.Released.class, event -> released(event.container()));
        context.dispatcher().register(NodeEvent.Completed.class, event -> completed(event.container()));
        context.dispatcher()
                .register(
                        NodeEvent.Expired.class,
                        event -> apps.remove(event.app().id(), event.app()));
    }

    /** Blocks, so it runs before the dispatcher's thread starts. */
    void recover(RecoveredNodeState found) throws IOException {
        context.steps().recovering(found);
        found.apps().forEach(record -> apps.put(record.id(), new NodeApp(context, record)));
        found.forgotten().blocks().forEach(ids -> app(ids.first().app()).remember(ids));
        Map<ContainerId, NodeContainerRecord> records = new LinkedHashMap<>();
        found.containers().forEach(record -> records.put(record.info().id(), record));
        for (ContainerId id : context.steps().startedEarlier()) {
            NodeContainerRecord record = records.get(id);
            if (record == null && apps.containsKey(id.app()) && app(id.app()).hasForgotten(id)) {
                context.steps().forget(id);
            } else if (record == null || (!record.started() && record.end() == null)) {
                records.put(id, unrecorded(id));
            }
        }
        records.values().forEach(record -> add(record, null));

        Set<String> owners = new HashSet<>();
        apps.keySet().forEach(app -> owners.add(app.toString()));
        liveContainers().forEach(container -> owners.add(container.id().toString()));
        context.steps().cleanUpAllBut(owners);

        containers.values().forEach(NodeContainer::recover);
        apps.values().stream().filter(NodeApp::isOver).forEach(NodeApp::finish);
    }

    /** For a container that was started although the journal, cut short or deleted, does not say so. It is stopped. */
    private NodeContainerRecord unrecorded(ContainerId id) {
        NodeContainerRecord record = NodeContainerRecord.of(ContainerInfo.barred(id))
                .startedWith(List.of(), null)
                .stoppedFor(new NodeContainerRecord.Stop(
                        ExitReason.NODE_LOST, "the agent restarted with no record of it, and stopped it"));
        context.journal().append(JournalEntry.of(record));
        return record;
    }

    /** Reopens a finished application if a later server, restored from an older backup, launches for it again. */
    void reviveFor(ContainerId launched) {
        apps.computeIfPresent(launched.app(), (id, app) -> app.endedBefore(launched) ? app.revived() : app);
    }

    /** Does nothing for an id that has been seen. Returns false if the application is over. */
    boolean start(NodeReply.Start start, long tokenExpiresAtMs) {
        ContainerId id = start.containerId();
        NodeApp app = app(id.app());
        if (isKnown(id)) {
            return true;
        }
        if (app.isOver()) {
            return false;
        }
        if (closing) {
            throw ProblemException.unavailable("the node is shutting down");
        }
        app.keepUntil(tokenExpiresAtMs);
        add(NodeContainerRecord.of(ContainerInfo.of(start)), start.launch()).start();
        return true;
    }

    /** A released or expired container that never arrived is only barred: the server expects no report of it. */
    void stop(NodeReply.Stop command) {
        ContainerId id = command.containerId();
        if ((command.reason() == ExitReason.RELEASED || command.reason() == ExitReason.EXPIRED) && !isKnown(id)) {
            keepOnlyTheId(id);
        } else {
            stop(id, new NodeContainerRecord.Stop(command.reason(), ""));
        }
    }

    /** An unknown id is barred from starting later, and reported as completed. */
    void stop(ContainerId id, NodeContainerRecord.Stop why) {
        NodeContainer container = containers.get(id);
        if (container == null && !isKnown(id)) {
            context.statuses().show(ContainerStatus.of(id, ContainerStatus.State.LOCALIZING));
            container = add(NodeContainerRecord.of(ContainerInfo.barred(id)), null);
        }
        if (container != null) {
            container.stop(why);
        }
    }

    void forget(ContainerId id) {
        NodeContainer container = containers.get(id);
        if (container != null && container.state() == NodeContainer.State.COMPLETED) {
            containers.remove(id);
            context.statuses().forget(id);
            context.steps().forget(id);
            keepOnlyTheId(id);
        }
    }

    private void keepOnlyTheId(ContainerId id) {
        Optional.ofNullable(apps.get(id.app())).ifPresent(app -> app.remember(ContainerIdSet.Block.of(id)));
        context.journal().append(JournalEntry.of(ContainerIdSet.Block.of(id)));
    }

    void finish(AppId id) {
        app(id).finish();
    }

    void resize(Resources size) {
        context.resourcePool().resize(size);
        admit();
    }

    void withdrawOnly(List<String> gpus) {
        context.resourcePool().withdrawOnly(gpus);
        admit();
    }

    void resizeContainer(NodeReply.Resize command) {
        Optional.ofNullable(containers.get(command.containerId()))
                .ifPresent(container -> resizes.add(container, command));
    }

    void signal(NodeReply.Signalling command) {
        Optional.ofNullable(containers.get(command.containerId()))
                .ifPresent(container -> container.signal(command.signal(), command.force()));
    }

    /** Completes when every container has completed. Later starts are refused. */
    CompletableFuture<Void> stopAll(NodeContainerRecord.Stop why) {
        closing = true;
        liveContainers().forEach(container -> container.stop(why));
        checkEmptied();
        return emptied;
    }

    List<AppId> runningApps() {
        return apps.values().stream()
                .filter(app -> !app.isOver())
                .map(NodeApp::id)
                .toList();
    }

    /** The journal entries that describe the whole current state, for compaction. */
    List<JournalEntry> snapshot() {
        return Stream.concat(
                        apps.values().stream().flatMap(NodeApp::entries),
                        containers.values().stream().map(container -> JournalEntry.of(container.record())))
                .toList();
    }

    private boolean isKnown(ContainerId id) {
        return containers.containsKey(id) || app(id.app()).hasForgotten(id);
    }

    private NodeApp app(AppId id) {
        return apps.computeIfAbsent(id, unused -> new NodeApp(context, new NodeAppRecord(id, false, 0)));
    }

    private NodeContainer add(NodeContainerRecord record, @Nullable Launch launch) {
        NodeContainer container = new NodeContainer(context, record, launch);
        containers.put(container.id(), container);
        NodeApp app = app(container.id().app());
        if (record.end() == null) {
            app.add(container);
        }
        return container;
    }

    private Stream<NodeContainer> liveContainers() {
        return containers.values().stream().filter(container -> container.state() != NodeContainer.State.COMPLETED);
    }

    private void enqueue(NodeContainer container) {
        queued.add(container);
        AvoidedGpus avoided = container.record().info().avoidGpus();
        if (avoided != null) {
            context.dispatcher().schedule(avoided.waitMs(), () -> {
                container.takeAnyGpus();
                admit();
            });
        }
        admit();
    }

    private void released(NodeContainer container) {
        queued.remove(container);
        admit();
    }

    /** Starts the queued containers that fit, oldest first. None starves: the server never overcommits a node. */
    private void admit() {
        resizes.admit();
        for (Iterator<NodeContainer> waiting = queued.iterator(); waiting.hasNext(); ) {
            NodeContainer container = waiting.next();
            if (container.state() != NodeContainer.State.QUEUED) {
                continue;
            }
            if (context.resourcePool().lacksGpusFor(container.record().info().resources())) {
                container.stop(new NodeContainerRecord.Stop(ExitReason.DRAINED, "a GPU that it needs was withdrawn"));
            } else if (container.fits()) {
                waiting.remove();
                container.admit();
            }
        }
    }

    private void completed(NodeContainer container) {
        Optional.ofNullable(apps.get(container.id().app())).ifPresent(app -> app.completed(container));
        checkEmptied();
    }

    private void checkEmptied() {
        if (closing && liveContainers().findAny().isEmpty()) {
            emptied.complete(null);
        }
    }
}
