package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Identity.Role;
import dev.heddle.api.NodeId;
import dev.heddle.api.TokenRequest;
import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server with authentication and one agent, on the data directories in the sandbox's folder {@link #DATA}. */
final class PinnedCluster {
    static final String DATA = "data";

    /** With PostgreSQL, the database as plain SQL. */
    static final String DUMP = DATA + "/database.sql";

    static final String USER = "alice";

    /** The port is part of the node's stored id, so it is fixed, below those that a system hands out. */
    static final NodeId NODE = new NodeId("127.0.0.1", 18_042);

    private static final String NODE_TOKEN = "the-node-token-of-the-pinned-cluster";

    /** With these at a century, nothing expires before a run. */
    private static final List<String> PERIODS = List.of(
            "history.retention",
            "history.node-retention",
            "history.audit-retention",
            "history.usage-retention",
            "files.retention",
            "logs.retention");

    private final Probe probe;
    private final Program agent;
    private final Program server;
    private final String url;
    private final String adminToken;

    /** The agent comes first: the server calls the node's stored address, which must be nobody else's. */
    PinnedCluster(Sandbox sandbox, @Nullable String postgresUrl) throws IOException {
        probe = new Probe(sandbox);
        sandbox.write("node.token", NODE_TOKEN);
        await("the port of " + NODE).ignoreException(IOException.class).until(() -> freePort(NODE.port()) > 0);
        int port = freePort(0);
        url = "http://127.0.0.1:" + port;
        agent = sandbox.start(agentCommand(url), probe.environment());
        await("the agent's start")
                .failFast("the agent has exited", () -> !agent.isAlive())
                .until(() -> agent.stderr().contains("Node " + NODE));
        server = sandbox.start(
                serverCommand(port), postgresUrl == null ? Map.of() : Map.of("SPRING_DATASOURCE_URL", postgresUrl));
        server.awaitOutput("serving at");
        // On PostgreSQL, the server writes this file and answers only once it leads.
        Path tokenFile = sandbox.path(DATA + "/server/admin.token");
        await("the leader")
                .until(() -> Files.exists(tokenFile)
                        && new Http(url)
                                        .bearing(Files.readString(tokenFile).strip())
                                        .get("/cluster")
                                        .status()
                                == 200);
        adminToken = Files.readString(tokenFile).strip();
    }

    private static List<String> agentCommand(String url) {
        return Project.heddle(
                "agent",
                "--server=" + url,
                "--port=" + NODE.port(),
                "--data-dir=" + DATA + "/agent",
                "--token-file=node.token",
                "--trust-users",
                "--executor=plain",
                "--memory=16Gi",
                "--vcores=16");
    }

    private static List<String> serverCommand(int port) {
        Stream<String> flags = Stream.of(
                "server",
                "--port=" + port,
                "--data-dir=" + DATA + "/server",
                "--auth",
                "--heddle.auth.node-token-file=node.token",
                "--heddle.heartbeat-interval=250ms");
        Stream<String> periods = PERIODS.stream().map(name -> "--heddle." + name + "=36500d");
        return Project.heddle(Stream.concat(flags, periods).toArray(String[]::new));
    }

    private static int freePort(int port) throws IOException {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getByName(NODE.host()))) {
            return socket.getLocalPort();
        }
    }

    Probe probe() {
        return probe;
    }

    HeddleClient admin() {
        return client(adminToken);
    }

    HeddleClient client(String token) {
        return new HeddleClient(Connection.to(url).withToken(token));
    }

    Http http() {
        return new Http(url).bearing(adminToken);
    }

    static TokenRequest usersToken() {
        return TokenRequest.forUser(Role.USER, USER, "research");
    }

    Application awaitEnd(AppId id) {
        return admin().awaitEnd(id, Patience.LIMIT);
    }

    /** {@code kill -9} of both. Containers run on. */
    void crash() {
        agent.kill();
        server.kill();
    }
}
