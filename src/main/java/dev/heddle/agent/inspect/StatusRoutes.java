package dev.heddle.agent.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.http.AgentServer;
import dev.heddle.agent.http.HttpCall;
import dev.heddle.agent.http.RouteHandler;
import dev.heddle.api.Health;
import dev.heddle.api.ProblemException;
import dev.heddle.json.Json;
import java.io.IOException;
import java.util.List;

/**
 * The routes for people, probes and Prometheus. They need no token.
 *
 * @param detailsAreLocal hides the list of containers from other machines, as a cluster with authentication needs
 */
public record StatusRoutes(NodeStatusCollector statusCollector, boolean detailsAreLocal) {

    public void addTo(AgentServer server) {
        for (String method : List.of("GET", "HEAD")) {
            server.route(method, "/", uncached(detailed(this::page)));
            server.route(
                    method,
                    AgentServer.API + "/status",
                    uncached(detailed(call -> call.replyJson(statusCollector.status()))));
            server.routeForAnyAccount(method, "/health", uncached(this::health));
            server.routeForAnyAccount(method, "/health/live", uncached(HttpCall::replyNoContent));
            server.routeForAnyAccount(method, "/metrics", uncached(this::metrics));
        }
    }

    private static RouteHandler uncached(RouteHandler handler) {
        return call -> {
            call.setHeader("Cache-Control", "no-store");
            handler.handle(call);
        };
    }

    private RouteHandler detailed(RouteHandler handler) {
        return call -> {
            if (detailsAreLocal && call.principal().isEmpty() && !call.isFromThisMachine()) {
                throw ProblemException.forbidden("an agent with a credential shows its status only on its own machine;"
                        + " ask the server, or read /health or /metrics");
            }
            handler.handle(call);
        };
    }

    private void page(HttpCall call) throws IOException {
        call.setHeader("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'");
        call.reply(
                200,
                "text/html; charset=utf-8",
                StatusPage.render(statusCollector.status()).getBytes(UTF_8));
    }

    private void health(HttpCall call) throws IOException {
        Health health = statusCollector.health().current();
        call.reply(health.healthy() ? 200 : 503, "application/json", Json.write(health));
    }

    private void metrics(HttpCall call) throws IOException {
        call.reply(
                200,
                AgentMetrics.CONTENT_TYPE,
                new AgentMetrics(statusCollector.status(), statusCollector.counters()).text());
    }
}
