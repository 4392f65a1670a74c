package dev.heddle.server.agents;

import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.Page;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.logview.LogView;
import dev.heddle.server.engine.HistoryReads;
import dev.heddle.server.engine.ManagerEngine;
import dev.heddle.server.logs.CollectedLogs;
import dev.heddle.server.logs.LogArchive;
import dev.heddle.tls.Trust;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.commons.io.function.IOFunction;
import org.springframework.stereotype.Component;

/** Reads a container's logs: from its agent, or from the archive once they are collected. Every call blocks. */
@Component
public record ContainerLogs(ManagerEngine engine, HistoryReads history, LogArchive archive, Trust trust) {
    /** A long poll is split into waits of this length, so that it notices a stopping server or a lost node. */
    private static final long AGENT_WAIT_MS = 1000;

    private static final long MIN_PAUSE_MS = 10;
    private static final long MAX_PAUSE_MS = 500;

    public Page<String> names(ContainerId id) throws IOException, InterruptedException {
        Container container = await(history.read(store -> store.requireContainer(id)));
        try {
            return find(container, AgentLogs::names, logs -> new Page<>(logs.names(), null), "logs")
                    .orElse(new Page<>(List.of(), null));
        } catch (ProblemException e) {
            if (isLost(container, e) && archive.hasRunningCopy(id)) {
                return new Page<>(LogView.STANDARD, null);
            }
            throw e;
        }
    }

    /** Until a container starts, its logs are empty; if it ends without starting, they are also complete. */
    public LogSlice read(ContainerId id, LogQuery query) throws IOException, InterruptedException {
        long deadlineMs = engine.nowMs() + query.waitMs();
        Container container = await(history.read(store -> store.requireContainer(id)));
        for (long pauseMs = MIN_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS)) {
            long askedAtMs = engine.nowMs();
            LogSlice chunk = readOnce(container, query, Math.min(Math.max(0, deadlineMs - askedAtMs), AGENT_WAIT_MS));
            if (!chunk.empty() || chunk.complete() || engine.nowMs() >= deadlineMs) {
                return chunk;
            }
            chunk.close();
            // An agent answers at once for a container that it does not know yet, so pause before asking again.
            Thread.sleep(Math.max(0, Math.min(askedAtMs + pauseMs, deadlineMs) - engine.nowMs()));
            Optional<Container> still = await(history.read(store -> store.container(id)));
            if (still.isEmpty()) {
                // A container that ends without having started is not stored.
                return LogSlice.none(chunk.offset(), true);
            }
            container = still.get();
            query = query.from(chunk.offset(), query.waitMs());
        }
    }

    private LogSlice readOnce(Container container, LogQuery query, long waitMs)
            throws IOException, InterruptedException {
        try {
            return find(
                            container,
                            agent -> agent.read(query, waitMs),
                            logs -> LogSlice.of(logs.open(query.name()), query),
                            "log named " + query.name())
                    .orElse(LogSlice.none(query.offset(), container.state() == Container.State.COMPLETED));
        } catch (ProblemException e) {
            Optional<LogView> copy =
                    isLost(container, e) ? archive.findRunningCopy(container.id(), query.name()) : Optional.empty();
            return LogSlice.of(copy.filter(log -> query.offset() <= log.size()).orElseThrow(() -> e), query);
        }
    }

    /** Whether the node has gone with the logs, or has come back without them. */
    private static boolean isLost(Container container, ProblemException failure) {
        return container.state() == Container.State.COMPLETED && (failure.status() == 410 || failure.status() == 404);
    }

    /** A node deletes logs only after the archive has them, so checking the archive again covers logs in transit. */
    private <T> Optional<T> find(
            Container container,
            IOFunction<AgentLogs, Optional<T>> onAgent,
            IOFunction<CollectedLogs, T> onArchive,
            String wanted)
            throws IOException, InterruptedException {
        Optional<CollectedLogs> collected =
                container.state() == Container.State.COMPLETED ? archive.find(container) : Optional.empty();
        if (collected.isPresent()) {
            return Optional.of(onArchive.apply(collected.get()));
        }
        ProblemException failure = null;
        try {
            Optional<T> answer = ask(container, onAgent, wanted);
            if (answer.isPresent()) {
                return answer;
            }
        } catch (ProblemException e) {
            failure = e;
        }
        collected = archive.find(container);
        if (collected.isEmpty() && failure != null) {
            throw explain(container, failure);
        }
        return collected.isEmpty() ? Optional.empty() : Optional.of(onArchive.apply(collected.get()));
    }

    private ProblemException explain(Container container, ProblemException failure)
            throws IOException, InterruptedException {
        if (archive.hasExpired(container)) {
            return archive.expired(container.id());
        }
        if (failure.status() == 502 && hasLeft(container.nodeId())) {
            return new ProblemException(
                    410,
                    Problem.LOGS_LOST,
                    "the logs of " + container.id() + " were not collected before node " + container.nodeId()
                            + " was lost or shut down; they can be read again if it returns with its disk");
        }
        return failure;
    }

    private boolean hasLeft(NodeId id) throws InterruptedException {
        try {
            Node.State state = await(
                            engine.read(Lane.USER, manager -> manager.views().node(id)))
                    .state();
            return state == Node.State.LOST || state == Node.State.SHUTDOWN || state == Node.State.EXCLUDED;
        } catch (ProblemException e) {
            return e.status() == 404;
        }
    }

    /**
     * Asks the agent; empty if the container has not started. The agent is asked in any case, since it knows of a start
     * before the server does.
     */
    private <T> Optional<T> ask(Container container, IOFunction<AgentLogs, Optional<T>> call, String wanted)
            throws InterruptedException {
        boolean started = container.startedAt() != null;
        Optional<T> answer;
        try {
            answer = call.apply(agent(container));
        } catch (IOException e) {
            if (started) {
                throw AgentConnections.unreachable(container.nodeId(), e);
            }
            return Optional.empty();
        }
        if (started && answer.isEmpty()) {
            throw ProblemException.notFound(
                    "node " + container.nodeId() + " has no " + wanted + " for " + container.id()
                            + (container.finishedAt() == null
                                    ? ""
                                    : "; if there was one, it has expired under the node's --log-retention"));
        }
        return answer;
    }

    private AgentLogs agent(Container container) throws IOException, InterruptedException {
        return await(engine.read(Lane.USER, manager -> manager.views().agentAccess(container)))
                .map(access -> new AgentLogs(container, access, trust))
                .orElseThrow(() -> new IOException("it has not registered a url"));
    }

    private static <T> T await(CompletableFuture<T> future) throws InterruptedException {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof ProblemException refused ? refused : new IllegalStateException(e);
        }
    }
}
