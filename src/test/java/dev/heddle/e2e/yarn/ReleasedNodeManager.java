package dev.heddle.e2e.yarn;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.e2e.Program;
import dev.heddle.e2e.Project;
import dev.heddle.e2e.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import javax.tools.ToolProvider;

/**
 * Hadoop's own NodeManager, of 4 GiB and 4 vcores, in a {@link YarnCluster#stock} site. It has MapReduce's shuffle, and
 * keeps its containers across its own restart. What is particular to it is given on its command line, so that agents can
 * share the site's files.
 */
public final class ReleasedNodeManager {
    public static final NodeId ID = new NodeId("localhost", 8141);
    public static final String URL = "http://localhost:8142";

    private final YarnCluster cluster;
    private final Map<String, String> settings = new LinkedHashMap<>();
    private final String standIns;
    private Program program;

    public ReleasedNodeManager(Sandbox sandbox, YarnCluster cluster) {
        this.cluster = cluster;
        Path home = sandbox.path("nodemanager");
        standIns = cluster.kdc() == null ? "" : ":" + compileStandIn(sandbox);
        set("address", ID.toString());
        set("webapp.address", "localhost:8142");
        set("localizer.address", "localhost:8140");
        set("local-dirs", home.resolve("local").toString());
        set("log-dirs", home.resolve("logs").toString());
        set("recovery.enabled", "true");
        set("recovery.dir", home.resolve("recovery").toString());
        set("resource.memory-mb", "4096");
        set("resource.cpu-vcores", "4");
        set("vmem-check-enabled", "false");
        set("disk-health-checker.max-disk-utilization-per-disk-percentage", "100");
        set("aux-services", "mapreduce_shuffle");
        settings.put("mapreduce.shuffle.port", "8143");
    }

    /** Returns a folder for the class path. The source says why Kerberos needs it. */
    private static Path compileStandIn(Sandbox sandbox) {
        try {
            String text = Files.readString(Project.ROOT.resolve("src/test/resources/hadoop/SecureIOUtils.java.txt"));
            Path source = sandbox.write("stand-in/SecureIOUtils.java", text);
            String folder = source.getParent().toString();
            assertThat(ToolProvider.getSystemJavaCompiler()
                            .run(null, null, null, "-proc:none", "-d", folder, source.toString()))
                    .isZero();
            return source.getParent();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sets {@code yarn.nodemanager.NAME} for the next start. */
    public ReleasedNodeManager set(String name, String value) {
        return setProperty("yarn.nodemanager." + name, value);
    }

    ReleasedNodeManager setProperty(String name, String value) {
        settings.put(name, value);
        return this;
    }

    /** Returns at once. It waits for a ResourceManager by itself. Also after it was killed. */
    public ReleasedNodeManager start() {
        List<String> command = Project.java(
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-cp",
                cluster.conf() + standIns + ":" + Frameworks.HADOOP.folder().resolve("*"),
                "org.apache.hadoop.yarn.server.nodemanager.NodeManager");
        settings.forEach((name, value) -> command.add("-D" + name + "=" + value));
        program = cluster.start(command);
        return this;
    }

    public Program program() {
        return program;
    }

    /** Waits until Heddle has it in service. */
    public Node awaitRunning() {
        return awaitNode("in service", node -> node.state() == Node.State.RUNNING);
    }

    public Node awaitNode(String description, Predicate<Node> wanted) {
        return await("the NodeManager " + description)
                .failFast("the NodeManager has exited", () -> !program.isAlive())
                .pollInterval(Duration.ofMillis(250))
                .until(
                        () -> cluster.nodes().stream()
                                .filter(node -> node.id().equals(ID))
                                .filter(wanted)
                                .findAny(),
                        Optional::isPresent)
                .orElseThrow();
    }
}
