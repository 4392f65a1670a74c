package dev.heddle.server.yarnrest;

import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.engine.ManagerEngine;
import dev.heddle.server.failover.Leadership;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Objects;
import java.util.Set;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import tools.jackson.databind.node.ObjectNode;

/** YARN's routes for the cluster, its queues and its nodes. */
@Controller
final class YarnClusterRoutes {
    /** The release whose API this is. Clients choose their code by it. */
    static final String HADOOP_VERSION = "3.5.0";

    private static final String ROOT = YarnFilter.ROOT;

    private final YarnBackend backend;
    private final ManagerEngine engine;
    private final Leadership leadership;
    private final YarnRestSettings settings;
    private final long startedAtMs;

    YarnClusterRoutes(YarnBackend backend, ManagerEngine engine, Leadership leadership, YarnRestSettings settings) {
        this.backend = backend;
        this.engine = engine;
        this.leadership = leadership;
        this.settings = settings;
        this.startedAtMs = engine.now().toEpochMilli();
    }

    /** YARN's front page, by which clients tell the leader from a standby. They want 200, not a redirect. */
    @GetMapping("/cluster")
    void frontPage(HttpServletResponse response) throws IOException {
        response.setContentType("text/html;charset=utf-8");
        response.getWriter().write("""
                <!doctype html><title>Heddle</title><meta http-equiv="refresh" content="0; url=./">
                <link rel="icon" href="console/icon.svg">
                <p>This Heddle server leads its cluster. Go to its <a href="./">console</a>.
                """);
    }

    /** For load balancers. The statuses and the words are Hadoop's. */
    @GetMapping("/isActive")
    void isActive(HttpServletResponse response) throws IOException {
        boolean leads = leadership.leads();
        response.setStatus(leads ? HttpServletResponse.SC_OK : HttpServletResponse.SC_METHOD_NOT_ALLOWED);
        response.setContentType("text/plain;charset=utf-8");
        response.getWriter().write(leads ? "I am Active!" : "I am not Active!");
    }

    /** A standby answers this too, and to anyone, so it asks nothing of the manager. */
    @GetMapping({ROOT, ROOT + "/info"})
    YarnReply info() {
        String build = HADOOP_VERSION + " as served by Heddle "
                + Objects.requireNonNullElse(getClass().getPackage().getImplementationVersion(), "(unpackaged)");
        return YarnReply.wrapped(
                "clusterInfo",
                JsonTrees.object()
                        .put("id", engine.clusterId())
                        .put("startedOn", startedAtMs)
                        .put("state", "STARTED")
                        .put("haState", leadership.leads() ? "ACTIVE" : "STANDBY")
                        .put("rmStateStoreName", "dev.heddle.store.state.JpaStateStore")
                        .put("resourceManagerVersion", HADOOP_VERSION)
                        .put("resourceManagerBuildVersion", build)
                        .put("resourceManagerVersionBuiltOn", "")
                        .put("hadoopVersion", HADOOP_VERSION)
                        .put("hadoopBuildVersion", build)
                        .put("hadoopVersionBuiltOn", "")
                        .put("haZooKeeperConnectionState", "Heddle does not use ZooKeeper"));
    }

    @GetMapping(ROOT + "/userinfo")
    YarnReply userInfo(Caller caller) {
        return YarnReply.bare(
                "clusterUserInfo",
                JsonTrees.object()
                        .put("rmLoginUser", System.getProperty("user.name"))
                        .put("requestedUser", caller.user()));
    }

    @GetMapping(ROOT + "/metrics")
    YarnReply metrics() {
        return YarnReply.wrapped("clusterMetrics", ClusterMetricsJson.of(backend));
    }

    @GetMapping(ROOT + "/scheduler")
    YarnReply scheduler(Caller caller) {
        QueueSnapshot queues = backend.queues();
        ObjectNode info = switch (settings.scheduler()) {
            case CAPACITY -> new CapacitySchedulerJson(queues, caller.admin(), backend.nowMs()).schedulerInfo();
            case FAIR -> new FairSchedulerJson(queues).schedulerInfo();
        };
        return YarnReply.wrapped("scheduler", JsonTrees.object().set("schedulerInfo", info));
    }

    @RequestMapping(
            path = ROOT + "/scheduler-conf",
            method = {RequestMethod.GET, RequestMethod.PUT})
    @SuppressWarnings("DoNotCallSuggester") // A route, which only Spring calls.
    YarnReply schedulerConf() {
        throw ProblemException.invalid(
                "queues are set by the queue file; use `heddle queues show` and `heddle queues apply`");
    }

    @GetMapping(ROOT + "/nodes")
    YarnReply nodes(HttpServletRequest request) {
        YarnQueryParameters query = YarnQueryParameters.of(request);
        Set<NodeJson.State> states =
                YarnQueryParameters.argument(() -> query.constants(NodeJson.State.class, "states"));
        return YarnReply.list(
                "nodes",
                "node",
                backend.nodes()
                        .filter(node -> states.isEmpty() || states.contains(NodeJson.State.of(node.state())))
                        .map(node -> NodeJson.of(node, backend.vcores())));
    }

    @GetMapping(ROOT + "/nodes/{nodeId}")
    YarnReply node(@PathVariable String nodeId) {
        NodeId id = YarnQueryParameters.argument(() -> NodeId.parse(nodeId));
        return YarnReply.wrapped(
                "node", NodeJson.of(backend.view(manager -> manager.views().node(id)), backend.vcores()));
    }
}
