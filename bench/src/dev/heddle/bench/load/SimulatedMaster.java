package dev.heddle.bench.load;

import dev.heddle.bench.measure.Demand;
import dev.heddle.json.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;

/**
 * An unmanaged master. It asks for containers of 1 GiB and 1 vcore anywhere, starts none, and releases each in the call
 * after the one that delivered it.
 */
public final class SimulatedMaster implements AutoCloseable {
    private static final long RETRY_NANOS = 100_000_000;

    private final Wire wire;
    private final Demand demand;
    private final int waitMs;
    private final String attemptPath;
    private final String token;
    private final List<String> held = new ArrayList<>();
    private long responseId;
    private long total;
    private String unanswered = "";

    /**
     * Submits its application and registers.
     *
     * @param waitMs how long the server may hold a call that brings nothing
     */
    public SimulatedMaster(int port, String userToken, Demand demand, int waitMs) throws IOException {
        this.wire = new Wire(port);
        this.demand = demand;
        this.waitMs = waitMs;
        JsonNode app = expect(wire.post("/api/v1/apps", userToken, "{\"name\":\"load\",\"unmanaged\":true}"));
        this.attemptPath = "/api/v1/attempts/" + app.required("attemptId").asString();
        this.token = app.required("attemptToken").asString();
        this.responseId = expect(wire.post(attemptPath + "/register", token, "{}"))
                .required("responseId")
                .asLong();
    }

    /** Calls once, and returns the {@link System#nanoTime} at which to call again. */
    public long allocate() throws IOException {
        if (unanswered.isEmpty()) {
            unanswered = request();
        }
        int status = wire.post(attemptPath + "/allocate", token, unanswered);
        if (status == 503 || status == 429) {
            return System.nanoTime() + RETRY_NANOS;
        }
        if (status != 200) {
            throw refusal(status);
        }
        unanswered = "";
        readReply();
        demand.granted(held.size());
        return demand.isMet() ? demand.nextAskNanos() : System.nanoTime();
    }

    private String request() {
        StringBuilder json = new StringBuilder(200 + 50 * held.size());
        json.append("{\"responseId\":").append(responseId);
        json.append(",\"progress\":0.5,\"waitMs\":").append(waitMs);
        if (!held.isEmpty()) {
            json.append(",\"release\":[\"").append(String.join("\",\"", held)).append("\"]");
            held.clear();
        }
        int more = demand.ask();
        if (more > 0) {
            total += more;
            json.append(",\"asks\":[{\"id\":\"load\",\"resources\":{\"memoryMb\":1024,\"vcores\":1},\"total\":");
            json.append(total).append("}]");
        }
        return json.append('}').toString();
    }

    private void readReply() {
        try (JsonParser json = wire.json()) {
            for (String field = json.nextName(); field != null; field = json.nextName()) {
                json.nextToken();
                switch (field) {
                    case "responseId" -> responseId = json.getLongValue();
                    case "allocated" -> {
                        while (json.nextToken() != JsonToken.END_ARRAY) {
                            held.add(readGrant(json));
                        }
                    }
                    default -> json.skipChildren();
                }
            }
        }
    }

    /** A grant counts only if it has all that a master needs to start it. */
    private static String readGrant(JsonParser json) {
        String container = "";
        String node = "";
        String token = "";
        for (String field = json.nextName(); field != null; field = json.nextName()) {
            json.nextToken();
            switch (field) {
                case "containerId" -> container = json.getString();
                case "nodeId" -> node = json.getString();
                case "token" -> token = json.getString();
                default -> json.skipChildren();
            }
        }
        if (container.isEmpty() || node.isEmpty() || token.isEmpty()) {
            throw new IllegalStateException("the grant '" + container + "' lacks its id, node or token");
        }
        return container;
    }

    private JsonNode expect(int status) {
        if (status / 100 != 2) {
            throw refusal(status);
        }
        return Json.mapper().readTree(wire.text());
    }

    private IllegalStateException refusal(int status) {
        return new IllegalStateException("a master got " + status + ": " + wire.text());
    }

    @Override
    public void close() {
        wire.close();
    }
}
