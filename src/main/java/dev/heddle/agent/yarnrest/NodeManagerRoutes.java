package dev.heddle.agent.yarnrest;

import dev.heddle.agent.http.AgentServer;
import dev.heddle.agent.http.HttpCall;
import dev.heddle.agent.http.RouteHandler;
import dev.heddle.agent.inspect.LiveContainers;
import dev.heddle.agent.inspect.NodeStatusCollector;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.logs.LocalLogs;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** YARN's routes for the node, its applications and containers. With authentication, lists are local only. */
public record NodeManagerRoutes(
        NodeStatusCollector statusCollector, LiveContainers live, LocalLogs logs, String url, LogAccess access) {
    static final String ROOT = "/ws/v1/node";

    private static final int NOT_EXITED = -1000;
    private static final String RUNNING = "RUNNING";
    private static final List<String> APP_STATES = List.of(
            "NEW", "INITING", RUNNING, "FINISHING_CONTAINERS_WAIT", "APPLICATION_RESOURCES_CLEANINGUP", "FINISHED");

    public void addTo(AgentServer server) {
        RouteHandler info = call -> NodeManagerReplies.send(call, "nodeInfo", NodeInfo.of(statusCollector.status()));
        add(server, "", info);
        add(server, "/info", info);
        add(server, "/apps", local(this::apps));
        add(server, "/apps/{app}", local(this::app));
        add(server, "/containers", local(this::containers));
        add(server, "/containers/{id}", local(this::container));
    }

    static void add(AgentServer server, String path, RouteHandler handler) {
        server.route("GET", ROOT + path, NodeManagerReplies.withRemoteExceptions(handler));
    }

    private RouteHandler local(RouteHandler handler) {
        return call -> {
            if (access.authenticated() && call.principal().isEmpty() && !call.isFromThisMachine()) {
                throw ProblemException.forbidden(
                        "with authentication on, an agent lists its work only to its own machine; ask the server");
            }
            handler.handle(call);
        };
    }

    private void apps(HttpCall call) throws IOException {
        String state = call.query("state").filter(text -> !text.isEmpty()).orElse(RUNNING);
        if (!APP_STATES.contains(state)) {
            throw ProblemException.invalid("state is \"" + state + "\"; it must be one of " + APP_STATES);
        }
        Optional<String> user = call.query("user");
        if (user.equals(Optional.of(""))) {
            throw ProblemException.invalid("user is empty; name one, or leave it out");
        }
        List<Map<String, Object>> apps = live.apps().stream()
                .filter(app -> state.equals(RUNNING) && user.orElse(app.user()).equals(app.user()))
                .map(this::describe)
                .toList();
        NodeManagerReplies.send(call, "apps", NodeManagerReplies.listOf("app", apps));
    }

    private void app(HttpCall call) throws IOException {
        AppId id;
        try {
            id = AppId.parse(call.path("app"));
        } catch (IllegalArgumentException e) {
            throw ProblemException.invalid("invalid application id, " + call.path("app"));
        }
        LiveContainers.App app = live.apps().stream()
                .filter(each -> each.id().equals(id))
                .findFirst()
                .orElseThrow(() -> ProblemException.notFound("app with id " + id + " not found"));
        NodeManagerReplies.send(call, "app", describe(app));
    }

    private void containers(HttpCall call) throws IOException {
        List<Map<String, Object>> containers = new ArrayList<>();
        Predicate<AppId> readable = access.readableBy(call);
        for (ContainerInfo container : live.containers()) {
            containers.add(describe(container, readable.test(container.id().app())));
        }
        NodeManagerReplies.send(call, "containers", NodeManagerReplies.listOf("container", containers));
    }

    private void container(HttpCall call) throws IOException {
        ContainerId id = NodeManagerReplies.containerId(call);
        ContainerInfo container = live.find(id).orElseThrow(() -> NodeManagerReplies.unknownContainer(id.toString()));
        NodeManagerReplies.send(
                call, "container", describe(container, access.readableBy(call).test(id.app())));
    }

    private Map<String, Object> describe(LiveContainers.App app) {
        List<String> ids = live.containers().stream()
                .map(ContainerInfo::id)
                .filter(id -> id.app().equals(app.id()))
                .map(ContainerId::toString)
                .toList();
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("id", app.id().toString());
        fields.put("state", RUNNING);
        fields.put("user", app.user());
        fields.putAll(NodeManagerReplies.listOf("containerids", ids));
        return fields;
    }

    private Map<String, Object> describe(ContainerInfo container, boolean withLogs) throws IOException {
        ContainerId id = container.id();
        NodeId node = statusCollector.node().id();
        boolean waiting = statusCollector
                .statuses()
                .find(id)
                .map(status -> status.state() == ContainerStatus.State.LOCALIZING)
                .orElse(true);
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("id", id.toString());
        fields.put("state", waiting ? "LOCALIZING" : RUNNING);
        fields.put("exitCode", NOT_EXITED);
        fields.put("diagnostics", "");
        fields.put("user", container.user());
        fields.put("totalMemoryNeededMB", container.resources().memoryMb());
        fields.put("totalVCoresNeeded", (long) Math.ceil(container.resources().vcores()));
        fields.put("executionType", "GUARANTEED");
        fields.put("containerLogsLink", url + ROOT + "/containers/" + id + "/logs");
        fields.put("nodeId", node.toString());
        if (withLogs) {
            fields.put("containerLogFiles", logs.names(id));
        }
        return fields;
    }
}
