package dev.heddle.server.agents;

import dev.heddle.api.NodeId;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import java.net.URI;
import java.net.URISyntaxException;

/** A node says where its agent answers, but may not point the server's requests at any host other than itself. */
final class AgentUrl {
    private AgentUrl() {}

    static URI of(NodeId node, String url, String route) {
        try {
            URI target = new URI(url + "/api/v1" + route);
            if (node.host().equalsIgnoreCase(target.getHost())) {
                return target;
            }
        } catch (URISyntaxException e) {
            throw unreachable(node, "it registered the URL " + url + ", which is malformed");
        }
        throw unreachable(node, "it registered the URL " + url + ", whose host is not " + node.host());
    }

    static ProblemException unreachable(NodeId node, String why) {
        return new ProblemException(
                502, Problem.AGENT_UNREACHABLE, "cannot reach the agent of node " + node + ": " + why);
    }
}
