package dev.heddle.e2e.yarn;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Application;
import dev.heddle.e2e.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Spark 3.5's external shuffle service, with authentication, on a site's agent and its NodeManager, and a job that needs it. */
final class SparkShuffle {
    private static final String SERVICES = "mapreduce_shuffle,spark_shuffle";

    private final Sandbox sandbox;
    private final StockJobs jobs;

    /** Before either node starts. */
    SparkShuffle(
            Sandbox sandbox, YarnCluster cluster, StockJobs jobs, SiteAgent agent, ReleasedNodeManager nodeManager) {
        this.sandbox = sandbox;
        this.jobs = jobs;
        agent.set("aux-services", SERVICES);
        agent.set("aux-services.spark_shuffle.class", "org.apache.spark.network.yarn.YarnShuffleService");
        agent.set(
                "aux-services.spark_shuffle.classpath",
                Frameworks.SPARK_SHUFFLE.folder().resolve("*") + ":"
                        + Spark.olderPrefix().resolve("pyspark/jars/*"));
        cluster.set("yarn-site.xml", "heddle.aux-services.java-opts", YarnCluster.CHEAP_JVM)
                .set("yarn-site.xml", "spark.authenticate", "true")
                // The two nodes share a host, so they and their executors need different ports.
                .set("yarn-site.xml", "spark.shuffle.service.port", "${env.SHUFFLE_PORT:-7337}");
        nodeManager
                .set("aux-services", SERVICES)
                .set("admin-env.SHUFFLE_PORT", "7338")
                .setProperty("spark.shuffle.service.port", "7338");
    }

    /**
     * Runs the maps on two executors, which each need a node. One is killed, and dynamic allocation releases the other.
     * After {@code meanwhile}, a new executor must compute the same sums from the files that they left.
     *
     * @param env the client's, such as one with a Kerberos ticket
     */
    Application outliveExecutors(String name, Map<String, String> env, Runnable meanwhile) throws IOException {
        StockJobs.SparkJob job = jobs.startOlderSpark(name, 2, StockJobs.SPREAD_MB, env, """
                spark.authenticate true
                spark.shuffle.service.enabled true
                spark.dynamicAllocation.enabled true
                spark.dynamicAllocation.shuffleTracking.enabled false
                spark.dynamicAllocation.maxExecutors 2
                spark.dynamicAllocation.executorIdleTimeout 5s
                spark.scheduler.minRegisteredResourcesRatio 0
                spark.locality.wait 0
                spark.words.reread true
                """);
        List<ProcessHandle> executors = job.awaitExecutors(2);
        assertThat(executors).hasSize(2);
        job.awaitSums();

        executors.get(0).destroyForcibly();
        await("the end of both executors")
                .pollInterval(Duration.ofMillis(250))
                .until(() -> executors.stream()
                        .allMatch(process -> process.info().command().isEmpty()));
        meanwhile.run();
        Files.createFile(sandbox.path(name + "/again"));

        Application app = job.finish();
        assertThat(sandbox.path(name + "/reread")).hasContent(Spark.expectedSums() + " from 4 map tasks");
        return app;
    }
}
