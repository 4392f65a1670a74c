package dev.heddle.agent.yarnrest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.container.ContainerStatuses;
import dev.heddle.agent.http.AgentServer;
import dev.heddle.agent.http.HttpCall;
import dev.heddle.agent.logs.LocalLogs;
import dev.heddle.api.ContainerId;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.logview.LogView;
import java.io.IOException;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Containers' logs, framed as a NodeManager frames them. */
public record NodeManagerLogRoutes(NodeId node, LocalLogs logs, ContainerStatuses statuses, LogAccess access) {
    private static final String TEXT = "text/plain;charset=utf-8";
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("EEE MMM dd HH:mm:ss Z yyyy", Locale.US);

    public void addTo(AgentServer server) {
        NodeManagerRoutes.add(server, "/containers/{id}/logs", this::list);
        NodeManagerRoutes.add(server, "/containers/{id}/logs/{name}", this::read);
        NodeManagerRoutes.add(server, "/containerlogs/{id}/{name}", this::read);
    }

    private void list(HttpCall call) throws IOException {
        ContainerId id = knownContainer(call);
        List<Map<String, String>> files = logs.names(id).stream()
                .map(name -> Map.of(
                        "fileName",
                        name,
                        "fileSize",
                        Long.toString(logs.size(id, name)),
                        "lastModifiedTime",
                        modified(id, name)))
                .toList();
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("containerLogInfo", files);
        fields.put("logAggregationType", "LOCAL");
        fields.put("containerId", id.toString());
        fields.put("nodeId", node.toString());
        NodeManagerReplies.send(call, "containerLogsInfo", fields);
    }

    private void read(HttpCall call) throws IOException {
        ContainerId id = knownContainer(call);
        String name = call.path("name");
        long size = size(call);
        String type = contentType(call);
        String trailer = trailer(id, name);
        Optional<LogView> found = logs.open(id, name);
        try (LogView log = found.orElseGet(LogView::empty)) {
            requireHere(id);
            if (found.isEmpty() && !LogView.STANDARD.contains(name)) {
                call.reply(404, TEXT, "HTTP 404 Not Found".getBytes(UTF_8));
                return;
            }
            call.replyWhileRead(type, out -> {
                out.write(banner(id, name, log.size()).getBytes(UTF_8));
                // A negative size names the last bytes.
                long start = size < 0 ? Math.max(0, log.size() + size) : 0;
                LocalLogs.copy(log, start, size < 0 ? log.size() : Math.min(size, log.size()), out);
                out.write(trailer.getBytes(UTF_8));
            });
        }
    }

    private String banner(ContainerId id, String name, long length) {
        String title = "Container: " + id + " on " + node;
        return String.join(
                "\n",
                title,
                "LogAggregationType: LOCAL",
                "=".repeat(title.length()),
                "LogType:" + name,
                "LogLastModifiedTime:" + modified(id, name),
                "LogLength:" + length,
                "LogContents:\n");
    }

    private String trailer(ContainerId id, String name) {
        String end = "End of LogType:" + name + ".";
        String warning = statuses.isLive(id)
                ? "This log file belongs to a running container (" + id + ") and so may not be complete."
                : "";
        return end + warning + "\n" + "*".repeat(end.length() + 49) + "\n\n";
    }

    private String modified(ContainerId id, String name) {
        return TIME.format(logs.modified(id, name).atZone(ZoneId.systemDefault()));
    }

    private static long size(HttpCall call) {
        String text = call.query("size").orElse("");
        if (!text.matches("(-?\\d{1,19})?")) {
            throw ProblemException.invalid(
                    "size is \"" + text + "\"; it must be a count of bytes, negative for the last ones");
        }
        // Clients say "all" with the largest long.
        return text.isEmpty() || text.replace("-", "").length() > 18 ? Long.MAX_VALUE : Long.parseLong(text);
    }

    private static String contentType(HttpCall call) {
        String format = call.query("format").orElse("").toLowerCase(Locale.ROOT);
        return switch (format) {
            case "", "text" -> TEXT;
            case "octet-stream" -> "application/octet-stream";
            default -> throw ProblemException.invalid("format is \"" + format + "\"; it must be text or octet-stream");
        };
    }

    private ContainerId knownContainer(HttpCall call) {
        ContainerId id = NodeManagerReplies.containerId(call);
        access.check(call, id.app());
        requireHere(id);
        return id;
    }

    private void requireHere(ContainerId id) {
        if (!statuses.isLive(id) && !logs.has(id)) {
            throw ProblemException.notFound("this node has no logs of " + id
                    + "; those of an ended container are on the server, for heddle logs");
        }
    }
}
