package dev.heddle.bench.load;

import dev.heddle.json.Json;
import java.io.IOException;
import java.util.List;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;

/** An unmanaged master's side of the protocol. It asks for containers of 1 GiB and 1 vcore anywhere. */
final class MasterCalls {
    private static final long RETRY_MS = 100;

    private final Wire wire;
    private final String attemptPath;
    private final String token;
    private long responseId;
    private long askedTotal;

    /** What a reply brings. */
    interface Listener {
        void granted(String container, String node);

        default void succeeded(String container) {}
    }

    /** Submits its application and registers. */
    MasterCalls(int port, String userToken) throws IOException {
        this.wire = new Wire(port);
        JsonNode app = expect(wire.post("/api/v1/apps", userToken, "{\"name\":\"load\",\"unmanaged\":true}"));
        this.attemptPath = "/api/v1/attempts/" + app.required("attemptId").asString();
        this.token = app.required("attemptToken").asString();
        this.responseId = expect(wire.post(attemptPath + "/register", token, "{}"))
                .required("responseId")
                .asLong();
    }

    /**
     * Calls until the server takes the call.
     *
     * @param total how many containers it wants over its whole life
     * @param waitMs how long the server may hold a call that brings nothing
     */
    void allocate(long total, List<String> release, int waitMs, Listener listener)
            throws IOException, InterruptedException {
        String request = request(total, release, waitMs);
        int status;
        while ((status = wire.post(attemptPath + "/allocate", token, request)) == 503 || status == 429) {
            Thread.sleep(RETRY_MS);
        }
        if (status != 200) {
            throw refusal(status);
        }
        readReply(listener);
    }

    private String request(long total, List<String> release, int waitMs) {
        StringBuilder json = new StringBuilder(200 + 50 * release.size());
        json.append("{\"responseId\":").append(responseId);
        json.append(",\"progress\":0.5,\"waitMs\":").append(waitMs);
        if (!release.isEmpty()) {
            json.append(",\"release\":[\"")
                    .append(String.join("\",\"", release))
                    .append("\"]");
        }
        if (total != askedTotal) {
            askedTotal = total;
            json.append(",\"asks\":[{\"id\":\"load\",\"resources\":{\"memoryMb\":1024,\"vcores\":1},\"total\":");
            json.append(total).append("}]");
        }
        return json.append('}').toString();
    }

    private void readReply(Listener listener) {
        try (JsonParser json = wire.json()) {
            for (String field = json.nextName(); field != null; field = json.nextName()) {
                json.nextToken();
                switch (field) {
                    case "responseId" -> responseId = json.getLongValue();
                    case "allocated" -> Reply.each(json, () -> readGrant(json, listener));
                    case "completed" -> Reply.each(json, () -> readEnd(json, listener));
                    default -> json.skipChildren();
                }
            }
        }
    }

    /** A grant counts only if it has all that a master needs to start it. */
    private static void readGrant(JsonParser json, Listener listener) {
        String container = "";
        String node = "";
        boolean hasToken = false;
        for (String field = json.nextName(); field != null; field = json.nextName()) {
            JsonToken value = json.nextToken();
            switch (field) {
                case "containerId" -> container = json.getString();
                case "nodeId" -> node = json.getString();
                case "token" -> hasToken = value == JsonToken.VALUE_STRING;
                default -> json.skipChildren();
            }
        }
        if (container.isEmpty() || node.isEmpty() || !hasToken) {
            throw new IllegalStateException("the grant '" + container + "' lacks its id, node or token");
        }
        listener.granted(container, node);
    }

    private static void readEnd(JsonParser json, Listener listener) {
        String container = "";
        boolean succeeded = false;
        for (String field = json.nextName(); field != null; field = json.nextName()) {
            JsonToken value = json.nextToken();
            switch (field) {
                case "containerId" -> container = json.getString();
                case "exitCode" -> succeeded = value.isNumeric() && json.getIntValue() == 0;
                default -> json.skipChildren();
            }
        }
        if (succeeded) {
            listener.succeeded(container);
        }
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
}
