package dev.heddle.agent;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.heddle.agent.account.Isolation;
import dev.heddle.api.AppId;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.api.StartReply;
import dev.heddle.api.StartRequest;
import dev.heddle.json.Json;
import dev.heddle.token.AttemptToken;
import dev.heddle.token.ContainerToken;
import dev.heddle.token.NodeToken;
import dev.heddle.token.ServerToken;
import dev.heddle.token.Signer;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Who may call each route of an agent. A route that is added needs a line in {@link #RULES}. */
class AccessRulesTest extends AgentScenario {
    private enum Rule {
        ANYONE,
        /** Anyone, but only from the agent's own machine once it has a credential. */
        LOCAL,
        /** Anyone, but nobody once the agent has a credential. */
        WITHOUT_AUTH,
        /** As {@link #WITHOUT_AUTH}, but callers are then sent to the server. */
        WITHOUT_AUTH_OR_AT_THE_SERVER,
        MASTER,
        SERVER
    }

    private static final Map<String, Rule> RULES = Map.ofEntries(
            entry("POST /api/v1/nudge", Rule.ANYONE),
            entry("GET /health", Rule.ANYONE),
            entry("HEAD /health", Rule.ANYONE),
            entry("GET /health/live", Rule.ANYONE),
            entry("HEAD /health/live", Rule.ANYONE),
            entry("GET /metrics", Rule.ANYONE),
            entry("HEAD /metrics", Rule.ANYONE),
            entry("GET /", Rule.LOCAL),
            entry("HEAD /", Rule.LOCAL),
            entry("GET /api/v1/status", Rule.LOCAL),
            entry("HEAD /api/v1/status", Rule.LOCAL),
            entry("GET /ws/v1/node", Rule.ANYONE),
            entry("GET /ws/v1/node/info", Rule.ANYONE),
            entry("GET /ws/v1/node/apps", Rule.LOCAL),
            entry("GET /ws/v1/node/apps/{app}", Rule.LOCAL),
            entry("GET /ws/v1/node/containers", Rule.LOCAL),
            entry("GET /ws/v1/node/containers/{id}", Rule.LOCAL),
            entry("GET /ws/v1/node/containers/{id}/logs", Rule.WITHOUT_AUTH),
            entry("GET /ws/v1/node/containers/{id}/logs/{name}", Rule.WITHOUT_AUTH),
            entry("GET /ws/v1/node/containerlogs/{id}/{name}", Rule.WITHOUT_AUTH),
            entry("GET /node/containerlogs/{id}", Rule.WITHOUT_AUTH_OR_AT_THE_SERVER),
            entry("GET /node/containerlogs/{id}/{user}", Rule.WITHOUT_AUTH_OR_AT_THE_SERVER),
            entry("GET /node/containerlogs/{id}/{user}/{name}", Rule.WITHOUT_AUTH_OR_AT_THE_SERVER),
            entry("POST /api/v1/containers", Rule.MASTER),
            entry("GET /api/v1/capabilities", Rule.ANYONE),
            entry("GET /api/v1/containers/{id}", Rule.MASTER),
            entry("POST /api/v1/containers/{id}/stop", Rule.MASTER),
            entry("POST /api/v1/containers/{id}/streams", Rule.SERVER),
            entry("GET /api/v1/containers/{id}/logs", Rule.SERVER),
            entry("GET /api/v1/containers/{id}/logs/{name}", Rule.SERVER));

    private static final Signer KEY = new Signer(FakeServer.KEY);
    private static final Signer FOREIGN_KEY = new Signer(Signer.newKey(1, new Random(99)));
    private static final NodeId OTHER_NODE = new NodeId("elsewhere", 1);
    private static final AttemptId OWNER = APP.attempt(1);
    private static final long LATER = Long.MAX_VALUE;

    @Test
    void everyRouteHasARuleAndKeepsIt() {
        assertThat(agent.routes()).containsExactlyInAnyOrderElementsOf(RULES.keySet());
        server.launch(FIRST, shell("echo private; " + gate("end")));
        server.awaitLine(FIRST);

        RULES.forEach((route, rule) -> {
            if (rule == Rule.MASTER || rule == Rule.SERVER) {
                refusesStrangers(route, rule);
            } else {
                assertThat(call(route, null).statusCode()).as(route).isIn(200, 204);
            }
        });

        server.settle();
        assertThat(server.status(FIRST).state()).isEqualTo(ContainerStatus.State.RUNNING);
        assertThat(server.status(SECOND)).isNull();
        // The stop goes last, since some routes know only live containers.
        RULES.keySet().stream()
                .sorted(Comparator.comparing(route -> route.endsWith("/stop")))
                .forEach(route -> assertThat(call(route, token(RULES.get(route), KEY, agent.id(), LATER))
                                .statusCode())
                        .as(route)
                        // A stream's order is missing, which is noticed only once the caller is admitted.
                        .isIn(route.endsWith("/streams") ? List.of(400) : List.of(200, 204)));
    }

    private void refusesStrangers(String route, Rule rule) {
        assertRefused(route, "no token", null, 401);
        assertRefused(route, "an expired token", token(rule, KEY, agent.id(), 1), 401);
        assertRefused(route, "another node's or cluster's key", token(rule, FOREIGN_KEY, agent.id(), LATER), 401);
        assertRefused(route, "another node's name", token(rule, KEY, OTHER_NODE, LATER), 403);
        assertRefused(route, "an attempt token", new AttemptToken(OWNER).sign(KEY), 401);
        assertRefused(route, "a container token", grant(), 401);
        String rival = new NodeToken(1, LATER, agent.id(), new AppId(APP.cluster(), 2).attempt(1)).sign(KEY);
        if (rule == Rule.SERVER) {
            assertRefused(route, "the owner's node token", token(Rule.MASTER, KEY, agent.id(), LATER), 401);
            assertRefused(route, "another master's token", rival, 401);
            return;
        }
        assertRefused(route, "the server's token", server.serverToken(), 401);
        if (route.contains("{id}")) {
            assertRefused(route, "another master's token", rival, 403);
        } else {
            assertThat(Json.read(call(route, rival).body().getBytes(US_ASCII), StartReply.class)
                            .failed())
                    .extracting(StartReply.Failure::code)
                    .containsExactly("forbidden");
        }
    }

    @Test
    void anAgentWithACredentialListsItsContainersOnlyToItsOwnMachine() throws IOException {
        assertThat(statusFromAnotherAddress("GET /")).isEqualTo(200);
        server.launch(FIRST, shell("echo private; " + gate("end")));
        server.awaitLine(FIRST);
        agent.close();
        Isolation trusting = new Isolation(
                Isolation.Executor.AUTO,
                false,
                null,
                System.getProperty("user.name"),
                Set.of(),
                Duration.ofSeconds(1),
                Map.of());
        agent = Agent.start(options()
                .with(set -> set.token = () -> "credential")
                .with(set -> set.isolation = trusting)
                .build());

        for (Map.Entry<String, Rule> each : RULES.entrySet()) {
            if (each.getValue() == Rule.LOCAL) {
                assertThat(statusFromAnotherAddress(each.getKey())).isEqualTo(403);
                assertThat(call(each.getKey(), null).statusCode()).isEqualTo(200);
            } else if (each.getValue() == Rule.WITHOUT_AUTH) {
                assertThat(statusFromAnotherAddress(each.getKey())).isEqualTo(403);
                assertRefused(each.getKey(), "no token", null, 403);
            } else if (each.getValue() == Rule.WITHOUT_AUTH_OR_AT_THE_SERVER) {
                assertThat(statusFromAnotherAddress(each.getKey())).isEqualTo(302);
                assertThat(call(each.getKey(), null).statusCode()).isEqualTo(302);
            } else if (each.getValue() == Rule.ANYONE) {
                assertThat(statusFromAnotherAddress(each.getKey())).isIn(200, 204);
            }
        }
        assertThat(call("GET /ws/v1/node/containers", null).body())
                .contains(FIRST.toString())
                .doesNotContain("stdout");
    }

    @Test
    void callersThatStallDoNotKeepOthersWaiting() throws IOException {
        List<Socket> stalled = new ArrayList<>();
        try {
            for (int i = 0; i < 40; i++) {
                stalled.add(new Socket("127.0.0.1", agent.id().port()));
                stalled.get(i).getOutputStream().write("GET /hea".getBytes(US_ASCII));
            }
            assertThat(call("GET /health/live", null).statusCode()).isEqualTo(204);

            stalled.get(0).getOutputStream().write("lth/live HTTP/1.0\r\n\r\n".getBytes(US_ASCII));
            assertThat(statusOn(stalled.get(0)))
                    .as("nobody had to be cut off first")
                    .isEqualTo(204);
        } finally {
            for (Socket socket : stalled) {
                socket.close();
            }
        }
    }

    private int statusFromAnotherAddress(String route) throws IOException {
        try (Socket socket = new Socket("127.0.0.1", agent.id().port(), InetAddress.getByName("127.0.0.2"), 0)) {
            String path = route.replace("{id}", FIRST.toString()).replaceAll("[{}]", "");
            socket.getOutputStream().write((path + " HTTP/1.0\r\n\r\n").getBytes(US_ASCII));
            return statusOn(socket);
        } catch (BindException e) {
            return abort("this system has no second loopback address");
        }
    }

    private static int statusOn(Socket socket) throws IOException {
        return Integer.parseInt(new String(socket.getInputStream().readNBytes(12), US_ASCII).substring(9));
    }

    private void assertRefused(String route, String what, String token, int status) {
        assertThat(call(route, token).statusCode())
                .as("%s with %s", route, what)
                .isEqualTo(status);
    }

    private static String token(Rule rule, Signer key, NodeId node, long expiresAtMs) {
        return rule == Rule.SERVER
                ? new ServerToken(1, expiresAtMs, node).sign(key)
                : new NodeToken(1, expiresAtMs, node, OWNER).sign(key);
    }

    private String grant() {
        return new ContainerToken(LATER, agent.id(), SECOND, "ada", Resources.of(64, 1)).sign(KEY);
    }

    private HttpResponse<String> call(String route, String token) {
        String method = route.substring(0, route.indexOf(' '));
        String path = route.substring(method.length() + 1)
                .replace("{id}", FIRST.toString())
                .replace("{app}", APP.toString())
                .replace("{user}", "ada")
                .replace("{name}", "stdout");
        Object body = route.equals("POST /api/v1/containers")
                ? new StartRequest(List.of(new StartRequest.Item(grant(), shell("true"))))
                : null;
        return server.callAsync(server.request(method, "", token, body).uri(URI.create("http://" + agent.id() + path)))
                .join();
    }
}
