package dev.heddle.server.agents;

import dev.heddle.api.ContainerId;
import dev.heddle.api.NodeId;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.api.StreamOrder;
import dev.heddle.json.Json;
import dev.heddle.manager.StreamAccess;
import dev.heddle.tls.Trust;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.util.Objects;
import org.springframework.stereotype.Component;

/** Tells agents to connect to the server as the far ends of streams. */
@Component
public record AgentStreams(Trust trust) {
    private static final int MAX_PROBLEM_BYTES = 16 << 10;

    /** Blocks until the agent has connected. Its refusals are passed on, and any other failure is a 502. */
    public void order(StreamAccess.Target target, ContainerId id, StreamOrder order) {
        try {
            HttpURLConnection call =
                    AgentConnections.open(target.node(), target.agent(), "/containers/" + id + "/streams", trust);
            call.setRequestProperty("Content-Type", "application/json");
            call.setDoOutput(true);
            call.getOutputStream().write(Json.write(order));
            if (call.getResponseCode() != HttpURLConnection.HTTP_NO_CONTENT) {
                throw refusal(target.node(), call);
            }
            call.getInputStream().close();
        } catch (IOException e) {
            throw AgentConnections.unreachable(target.node(), e);
        }
    }

    private static ProblemException refusal(NodeId node, HttpURLConnection call) throws IOException {
        int status = call.getResponseCode();
        try (InputStream body = Objects.requireNonNullElse(call.getErrorStream(), InputStream.nullInputStream())) {
            if (status == HttpURLConnection.HTTP_NOT_FOUND) {
                return ProblemException.invalid("the agent of node " + node + " is too old for this; upgrade it");
            }
            String detail = String.valueOf(
                    Json.read(body.readNBytes(MAX_PROBLEM_BYTES), Problem.class).detail());
            return switch (status) {
                case 400 -> ProblemException.invalid(detail);
                case 409 -> ProblemException.conflict(detail);
                case 429 -> ProblemException.tooMany(detail);
                default -> AgentConnections.unreachable(node, detail);
            };
        } catch (ProblemException noProblemDocument) {
            throw new IOException("it answered with status " + status, noProblemDocument);
        }
    }
}
