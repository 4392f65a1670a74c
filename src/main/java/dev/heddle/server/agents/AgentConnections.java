package dev.heddle.server.agents;

import dev.heddle.api.NodeId;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.AgentAccess;
import dev.heddle.tls.HandshakeErrors;
import dev.heddle.tls.Trust;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.MalformedURLException;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.Objects;

/**
 * Opens the server's HTTP connections to agents. The URL that a node registers must be on that node's own host, so that
 * a node cannot direct the server's requests elsewhere.
 */
final class AgentConnections {
    private static final int CONNECT_TIMEOUT_MS = 3_000;
    private static final int READ_TIMEOUT_MS = 15_000;

    private AgentConnections() {}

    /** For a call that carries the server's token. */
    static HttpURLConnection open(NodeId node, AgentAccess agent, String route, Trust trust) throws IOException {
        HttpURLConnection connection = open(node, agent.url(), route, trust);
        connection.setConnectTimeout(CONNECT_TIMEOUT_MS);
        connection.setReadTimeout(READ_TIMEOUT_MS);
        connection.setRequestProperty("Authorization", "Bearer " + agent.token());
        return connection;
    }

    /** Unlike {@code java.net.http}, {@link HttpURLConnection} accepts a host with an underscore in its name. */
    static HttpURLConnection open(NodeId node, String url, String route, Trust trust) throws IOException {
        HttpURLConnection connection =
                (HttpURLConnection) target(node, url, route).openConnection(Proxy.NO_PROXY);
        trust.applyTo(connection);
        connection.setInstanceFollowRedirects(false);
        return connection;
    }

    static ProblemException unreachable(NodeId node, IOException failure) {
        String message = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
        return unreachable(node, HandshakeErrors.explain(failure).orElse(message));
    }

    static ProblemException unreachable(NodeId node, String why) {
        return new ProblemException(
                502, Problem.AGENT_UNREACHABLE, "cannot reach the agent of node " + node + ": " + why);
    }

    private static URL target(NodeId node, String url, String route) {
        URL target;
        try {
            target = new URI(url + "/api/v1" + route).toURL();
        } catch (URISyntaxException | MalformedURLException | IllegalArgumentException e) {
            throw unreachable(node, "it registered the URL " + url + ", which is malformed");
        }
        if (!node.host().equalsIgnoreCase(target.getHost())) {
            throw unreachable(node, "it registered the URL " + url + ", whose host is not " + node.host());
        }
        return target;
    }
}
