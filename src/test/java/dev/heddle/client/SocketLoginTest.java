package dev.heddle.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.heddle.LoopbackHttp;
import dev.heddle.tls.Trust;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SocketLoginTest {
    private final List<String> seen = new CopyOnWriteArrayList<>();
    private volatile String proof = "right";
    private volatile boolean hangsUp;
    private HttpServer server;
    private Connection connection;

    private record Expecting(String ticket) implements NodeTickets.Handshake {
        @Override
        public void verify(String proof) throws IOException {
            if (!proof.equals("right")) {
                throw new IOException("it has not proved to be the server");
            }
        }
    }

    @BeforeEach
    void serve() throws IOException {
        server = LoopbackHttp.create();
        server.createContext("/", exchange -> {
            String path = exchange.getRequestURI().getPath();
            seen.add(path + " " + exchange.getRequestHeaders().getFirst("Authorization"));
            exchange.getRequestBody().readAllBytes();
            if (hangsUp && !path.endsWith("/login")) {
                exchange.getResponseHeaders().set("Connection", "close");
            }
            byte[] body = ("{\"proof\": \"" + proof + "\", \"token\": \"t\"}").getBytes(UTF_8);
            exchange.sendResponseHeaders(200, body.length);
            try (exchange) {
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
        connection = Connection.to("127.0.0.1:" + server.getAddress().getPort())
                .withRetryFor(Duration.ZERO)
                .withNodeTickets(host -> new Expecting(proof), Trust.of(null));
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @Test
    void eachConnectionLogsInOnceAndOneThatGivesNoProofIsSentNothing() {
        connection.send(ApiRequest.get("first"));
        hangsUp = true;
        connection.send(ApiRequest.get("second"));
        proof = "made-up";

        assertThatThrownBy(() -> connection.send(ApiRequest.get("third")))
                .isInstanceOf(UnreachableException.class)
                .hasMessageContaining("has not proved");
        assertThat(seen)
                .containsExactly(
                        "/api/v1/nodes/login null",
                        "/api/v1/first Bearer t",
                        "/api/v1/second Bearer t",
                        "/api/v1/nodes/login null");
    }
}
