package dev.heddle.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.AuditEntry;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Headers;
import dev.heddle.api.Identity.Role;
import dev.heddle.api.IssuedStream;
import dev.heddle.api.NodeReply;
import dev.heddle.api.StreamOrder;
import dev.heddle.api.Token;
import dev.heddle.api.TokenRequest;
import dev.heddle.json.Json;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(AuthServer.Shared.class)
class StreamRoutesTest {
    private static final String NODE = "127.0.0.1:7";

    @Test
    void aStreamEndsWhenItsTokenIsRevoked(AuthServer server) throws Exception {
        CompletableFuture<StreamOrder> order = new CompletableFuture<>();
        HttpServer agent = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        agent.createContext("/", exchange -> {
            order.complete(Json.read(exchange.getRequestBody().readAllBytes(), StreamOrder.class));
            exchange.sendResponseHeaders(204, -1);
        });
        agent.start();
        try {
            Token token = server.post(server.admin, "tokens", TokenRequest.forUser(Role.USER, "streamer"))
                    .as(Token.class);
            ContainerId id = runAt(server, agent.getAddress().getPort(), token.secret());
            IssuedStream ticket = server.post(token.secret(), "containers/" + id + "/stdin", "{}")
                    .as(IssuedStream.class);
            String nodesEnd = "nodes/" + NODE + "/streams/" + order.join().id();
            try (Socket node = connect(server, AuthServer.OPERATORS_NODE_TOKEN, nodesEnd);
                    Socket caller = connect(server, token.secret(), "containers/" + id + "/streams/" + ticket.id())) {
                assertThat(relays(caller, node)).isTrue();

                server.post(server.admin, "tokens/" + token.id() + "/revoke", "{}");

                for (int tries = 0; relays(caller, node); tries++) {
                    assertThat(tries).as("bytes passed on after the revocation").isLessThan(100);
                    Thread.sleep(100);
                }
            }
        } finally {
            agent.stop(0);
        }
    }

    @Test
    void aStreamThatIsDeniedIsAuditedButNotOneThatTheOwnerAsksForAtTheWrongTime(AuthServer server) {
        String owner = server.user("stream-owner");
        String other = server.user("stream-other");
        ContainerId id = server.runOn("denied", owner).id();
        server.post(owner, "apps/" + id.app() + "/kill", "{}").as(Application.class);

        server.post(owner, "containers/" + id + "/stdin", "{}").problem(409);
        for (String stream : List.of("stdin", "terminal", "ports/http", "exec")) {
            server.post(other, "containers/" + id + "/" + stream, "{}").problem(403);
        }

        Awaitility.await()
                .atMost(Duration.ofSeconds(20))
                .untilAsserted(
                        () -> assertThat(server.get(server.admin, "audit?action=container&refused=true&limit=1000")
                                        .page(AuditEntry.class)
                                        .items())
                                .filteredOn(entry -> entry.user().startsWith("stream-"))
                                .allMatch(entry -> id.toString().equals(entry.target()))
                                .extracting(AuditEntry::action)
                                .containsExactlyInAnyOrder(
                                        AuditEntry.ATTACH, AuditEntry.ATTACH, AuditEntry.ATTACH, AuditEntry.EXEC));
    }

    private static ContainerId runAt(AuthServer server, int agentPort, String token) {
        String node = """
                {"nodeId": "%s", "url": "http://127.0.0.1:%d", "resources": {"memoryMb": 512, "vcores": 1},
                 "labels": {"is": "streams"}}""".formatted(NODE, agentPort);
        server.post(AuthServer.OPERATORS_NODE_TOKEN, "nodes/register", node).as(NodeReply.class);
        String job = """
                {"tasks": [{"command": "cat", "labels": {"is": "streams"}}]}""";
        AppId app = server.post(token, "apps", job).as(Application.class).id();
        return server.get(token, "apps/" + app + "/containers")
                .page(Container.class)
                .items()
                .get(0)
                .id();
    }

    private static Socket connect(AuthServer server, String token, String path) throws IOException {
        URI url = server.api.url();
        Socket socket = new Socket(url.getHost(), url.getPort());
        socket.setSoTimeout(20_000);
        String request = "GET /api/v1/" + path + " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + token
                + "\r\nConnection: Upgrade\r\nUpgrade: " + Headers.STREAM_PROTOCOL + "\r\n\r\n";
        socket.getOutputStream().write(request.getBytes(UTF_8));
        String head = "";
        for (int next = 0; next >= 0 && !head.endsWith("\r\n\r\n"); head += (char) next) {
            next = socket.getInputStream().read();
        }
        assertThat(head).startsWith("HTTP/1.1 101");
        return socket;
    }

    private static boolean relays(Socket from, Socket to) throws IOException {
        try {
            from.getOutputStream().write('x');
            return to.getInputStream().read() == 'x';
        } catch (SocketException reset) {
            return false;
        }
    }
}
