package dev.heddle.agent.stream;

import dev.heddle.agent.account.RunAs;
import dev.heddle.agent.http.AgentServer;
import dev.heddle.agent.http.HttpCall;
import dev.heddle.agent.http.TokenVerifier;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.thread.ThreadPools;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.StreamOrder;
import dev.heddle.client.ContainerStream;
import dev.heddle.client.NodeClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;

/** The route on which the server orders a stream. The agent then connects to the server, as it does for a heartbeat. */
public final class AgentStreamRoutes implements AutoCloseable {
    /** A stream takes up to four threads and 200 KiB of the heap. */
    private static final int MAX_STREAMS = 128;

    private static final int MAX_FOR_A_USER = 96;

    private final NodeId node;
    private final NodeClient server;
    private final TokenVerifier tokens;
    private final RunningContainers running;
    private final NamedPorts ports;
    private final RunAs runAs;
    private final ExecutorService threads = ThreadPools.unbounded("stream");
    private final Set<ContainerStream> open = ConcurrentHashMap.newKeySet();

    /** The owner of each stream's container. */
    private final List<String> users = new ArrayList<>();

    public AgentStreamRoutes(
            NodeId node,
            NodeClient server,
            TokenVerifier tokens,
            RunningContainers running,
            NamedPorts ports,
            RunAs runAs) {
        this.node = node;
        this.server = server;
        this.tokens = tokens;
        this.running = running;
        this.ports = ports;
        this.runAs = runAs;
    }

    public void addTo(AgentServer routes) {
        routes.routeForAnyAccount("POST", AgentServer.API + "/containers/{id}/streams", this::open);
    }

    private void open(HttpCall call) throws IOException {
        tokens.requireServer(call);
        StreamOrder order = call.withBody(StreamOrder.class, Function.identity());
        RunningContainer container = running.require(call.containerId());
        String user = container.info().user();
        StreamSession session = sessionFor(order, container);
        count(user);
        ContainerStream frames;
        try {
            frames = server.joinStream(node, order.id());
        } catch (RuntimeException e) {
            uncount(user);
            throw ProblemException.unavailable("it cannot connect to the server: " + e.getMessage());
        }
        open.add(frames);
        threads.execute(() -> {
            try {
                new NodeStream(frames, threads).run(session);
            } finally {
                open.remove(frames);
                uncount(user);
            }
        });
        call.replyNoContent();
    }

    private StreamSession sessionFor(StreamOrder order, RunningContainer container) throws IOException {
        ContainerInfo info = container.info();
        if (order.exec() != null) {
            return new ExecSession(container, runAs.accountFor(info.user()), order.exec());
        }
        if (order.port() != null) {
            return new PortSession(
                    container, runAs.accountFor(info.user()), node.host(), ports.require(info.id(), order.port()));
        }
        return order.terminal() != null ? container.terminalSession(order.terminal()) : container.inputSession();
    }

    private synchronized void count(String user) {
        if (users.size() >= MAX_STREAMS || Collections.frequency(users, user) >= MAX_FOR_A_USER) {
            throw ProblemException.tooMany("node " + node + " takes " + MAX_STREAMS + " streams, and " + MAX_FOR_A_USER
                    + " for one user; try again when some have ended");
        }
        users.add(user);
    }

    private synchronized void uncount(String user) {
        users.remove(user);
    }

    @Override
    public void close() {
        open.forEach(ContainerStream::close);
        ThreadPools.finish(threads);
    }
}
