package dev.heddle.e2e.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.Resources;
import dev.heddle.e2e.RealProcesses;
import dev.heddle.e2e.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Frameworks with their released clients, first on an agent alone, and then spread over it and a NodeManager.
 * {@link SecuredSiteIT} spreads MapReduce and the older Spark.
 */
@Tag("full")
@ExtendWith(RealProcesses.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SiteAgentJobsIT {
    private static Sandbox sandbox;
    private static YarnCluster cluster;
    private static StockJobs jobs;
    private static SiteAgent agent;
    private static ReleasedNodeManager nodeManager;

    @BeforeAll
    static void startAgent(Sandbox shared) {
        sandbox = shared;
        cluster = YarnCluster.stock(sandbox)
                .set("resource-types.xml", "yarn.resource-types", "yarn.io/gpu")
                .set("yarn-site.xml", "yarn.nodemanager.resource-type.yarn.io/gpu", "2");
        jobs = new StockJobs(sandbox, cluster);
        agent = new SiteAgent(sandbox, cluster);
        nodeManager = new ReleasedNodeManager(sandbox, cluster);
        cluster.startServer();
        agent.start();
    }

    @Test
    @Order(1)
    void distributedShellAndMapReduceRunOnTheAgent() throws IOException {
        jobs.distributedShell("sums", StockJobs.SMALL_MB);
        jobs.wordCount("words", StockJobs.SMALL_MB);
    }

    @Test
    @Order(2)
    void sparkRunsOnTheAgent() throws IOException {
        jobs.startSpark("spark", 1, StockJobs.SMALL_MB).finish();
    }

    /** Spark refuses to start an executor whose script finds fewer GPUs than it asked for. */
    @Test
    @Order(2)
    void anOlderSparksExecutorGetsTheGpuThatItAsksFor() throws IOException {
        Path script = sandbox.write("find-gpus.sh", """
                #!/bin/sh
                echo "$CUDA_VISIBLE_DEVICES" > "$0.seen"
                echo "{\\"name\\": \\"gpu\\", \\"addresses\\": [\\"${CUDA_VISIBLE_DEVICES:?}\\"]}"
                """);
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwxr-xr-x"));

        Application app = jobs.startOlderSpark("older", 1, StockJobs.SMALL_MB, Map.of(), """
                        spark.executor.resource.gpu.amount 1
                        spark.task.resource.gpu.amount 1
                        spark.executor.resource.gpu.discoveryScript %s
                        """.formatted(script))
                .finish();

        assertThat(started(app.id()))
                .extracting(container -> container.resources().amount(Resources.GPU))
                .containsExactlyInAnyOrder(0L, 1L);
        assertThat(sandbox.path("find-gpus.sh.seen")).hasContent("0");
    }

    @Test
    @Order(3)
    void distributedShellSpansBothKindsOfNode() throws IOException {
        addNodeManager();

        assertOnBothNodes(jobs.distributedShell("spread-sums", StockJobs.SPREAD_MB));
    }

    @Test
    @Order(4)
    void sparkSpansBothAndYarnLogsReadsFromBoth() throws IOException {
        addNodeManager();
        StockJobs.SparkJob job = jobs.startSpark("spread-spark", 2, StockJobs.SPREAD_MB);
        job.awaitExecutors(2);
        AppId app = cluster.app("spread-spark").id();
        assertLogsOfEveryContainer(app);

        assertOnBothNodes(job.finish());
        agent.awaitAggregated(app);
        assertLogsOfEveryContainer(app);
    }

    private static void addNodeManager() {
        if (nodeManager.program() == null) {
            nodeManager.start().awaitRunning();
        }
    }

    private static void assertLogsOfEveryContainer(AppId app) {
        List<String> printed = agent.yarnLogs(
                "-applicationId " + app + " -log_files stderr", "-applicationId " + app + " -am 1 -log_files stderr");
        assertThat(started(app))
                .hasSize(3)
                .allSatisfy(container -> assertThat(printed.get(0)).contains("Container: " + container.id() + " on "));
        assertThat(printed.get(0)).contains("Running task");
        assertThat(printed.get(1)).contains("ApplicationMaster");
    }

    private static void assertOnBothNodes(Application app) {
        assertThat(started(app.id()).stream().map(Container::nodeId).distinct())
                .hasSize(2)
                .contains(ReleasedNodeManager.ID);
    }

    private static List<Container> started(AppId app) {
        return cluster.containers(app).stream()
                .filter(container -> container.startedAt() != null)
                .toList();
    }
}
