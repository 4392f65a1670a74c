package dev.heddle.server.agents;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.heddle.LoopbackHttp;
import dev.heddle.api.NodeId;
import dev.heddle.tls.Trust;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NudgerTest {
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> mayAnswer = new CompletableFuture<>();
    private final Nudger nudger = new Nudger(Trust.SYSTEM);
    private HttpServer agent;
    private NodeId node;

    @BeforeEach
    void startAnAgentThatRedirects() throws IOException {
        agent = LoopbackHttp.create();
        agent.createContext("/", exchange -> {
            requests.add(exchange.getRequestMethod() + " " + exchange.getRequestURI());
            mayAnswer.join();
            exchange.getResponseHeaders().add("Location", "/elsewhere");
            exchange.sendResponseHeaders(307, -1);
            exchange.close();
        });
        agent.start();
        node = new NodeId("127.0.0.1", agent.getAddress().getPort());
    }

    @AfterEach
    void stop() {
        mayAnswer.complete(null);
        nudger.close();
        agent.stop(0);
    }

    @Test
    void nudgesDuringOneInFlightBecomeASingleOneAfterItAndNoRedirectIsFollowed() {
        for (int i = 0; i < 50; i++) {
            nudger.nudge(node, "http://" + node);
        }
        mayAnswer.complete(null);

        await().until(() -> nudger.inFlight() == 0);
        assertThat(requests).containsExactly("POST /api/v1/nudge", "POST /api/v1/nudge");
    }

    @Test
    void aNodeCannotPointTheServerAtAnotherHost() {
        NodeId other = new NodeId("other", 8042);
        mayAnswer.complete(null);

        nudger.nudge(other, "http://" + node);

        await().until(() -> nudger.inFlight() == 0);
        assertThat(requests).isEmpty();
        assertThatThrownBy(() -> AgentConnections.open(other, "http://" + node, "/nudge", Trust.SYSTEM))
                .hasMessageContaining("whose host is not other");
    }
}
