package dev.heddle.agent;

import dev.heddle.pins.Metrics;
import dev.heddle.pins.Pin;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import org.junit.jupiter.api.Test;

class AgentPinTest extends AgentScenario {
    private static final String EXPERIMENTAL = " /api/v1/status";

    /** Their bodies are records of {@code dev.heddle.api}, which the Java pin holds. */
    @Test
    void routesStay() throws IOException {
        Pin.check(
                "agent-routes",
                agent.routes().stream()
                        .filter(route -> !route.endsWith(EXPERIMENTAL))
                        .toList());
    }

    @Test
    void metricsAndTheirLabelsStay() throws IOException {
        HttpRequest.Builder scrape = HttpRequest.newBuilder(URI.create("http://" + agent.id() + "/metrics"));

        Pin.check("agent-metrics", Metrics.in(server.callAsync(scrape).join().body()));
    }
}
