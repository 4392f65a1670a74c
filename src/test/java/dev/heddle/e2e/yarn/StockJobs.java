package dev.heddle.e2e.yarn;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Application;
import dev.heddle.api.FinalStatus;
import dev.heddle.e2e.Program;
import dev.heddle.e2e.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Frameworks' jobs with their released clients, on a {@link YarnCluster#stock} site. Each checks its result through files,
 * so it runs alike on NodeManagers, agents or both. A worker of {@link #SPREAD_MB} has a node to itself.
 */
final class StockJobs {
    static final int SPREAD_MB = 2304;
    static final int SMALL_MB = 1024;

    private static final String SHELL = "org.apache.hadoop.yarn.applications.distributedshell";

    private final Sandbox sandbox;
    private final YarnCluster cluster;
    private final MapReduce mapReduce;

    /** Before the cluster starts. */
    StockJobs(Sandbox sandbox, YarnCluster cluster) {
        this.sandbox = sandbox;
        this.cluster = cluster;
        this.mapReduce = new MapReduce(sandbox, cluster);
        cluster.set(
                "yarn-site.xml",
                "yarn.application.classpath",
                cluster.conf() + "," + Frameworks.HADOOP.folder().resolve("*"));
    }

    MapReduce mapReduce() {
        return mapReduce;
    }

    /** Two workers each add up some numbers. */
    Application distributedShell(String name, int workerMb) throws IOException {
        Path results = Files.createDirectory(sandbox.path(name));
        Path script = sandbox.write(
                name + ".sh",
                "seq $((YARN_SHELL_ID * 1000)) | awk '{sum += $1} END {print sum}' > " + results + "/$YARN_SHELL_ID\n");
        Path jar = Frameworks.HADOOP.folder().resolve("hadoop-yarn-applications-distributedshell-3.4.2.jar");
        cluster.startStock(
                        "-Duser.home=" + sandbox.path("home"),
                        SHELL + ".Client",
                        "-jar",
                        jar.toString(),
                        "-appname",
                        name,
                        "-shell_command",
                        "bash " + script,
                        "-num_containers",
                        "2",
                        // All of a node's, which holds only because these sites schedule by memory alone.
                        "-container_vcores",
                        "4",
                        "-master_memory",
                        "512",
                        "-container_memory",
                        Integer.toString(workerMb))
                .awaitExit(YarnCluster.LIMIT)
                .output();
        assertThat(results.resolve("1")).hasContent("500500");
        assertThat(results.resolve("2")).hasContent("2001000");
        return succeeded(name);
    }

    /** Two maps and a reducer, which fetches through the nodes' shuffle. */
    Application wordCount(String name, int mapMb) throws IOException {
        Map<String, Long> expected = mapReduce.writeInput(name + "/input", 2);
        String printed = mapReduce
                .startStockWordCount(
                        "-Dmapreduce.job.name=" + name,
                        "-Dyarn.app.mapreduce.am.staging-dir=" + sandbox.path(name + "/staging"),
                        "-Dmapreduce.map.memory.mb=" + mapMb,
                        name + "/input",
                        name + "/output")
                .awaitExit(YarnCluster.LIMIT)
                .output();
        assertThat(MapReduce.counts(printed)).isEqualTo(expected);
        return succeeded(name);
    }

    /** Spark 4.1 in cluster mode. */
    SparkJob startSpark(String name, int executors, int executorMb) throws IOException {
        return startSpark(name, executors, executorMb, "");
    }

    /** {@code settings} are further lines of {@code spark-defaults.conf}, and win over the earlier ones. */
    SparkJob startSpark(String name, int executors, int executorMb, String settings) throws IOException {
        return new SparkJob(
                name,
                Spark.home(),
                Path.of(System.getProperty("java.home")),
                "cluster",
                executors,
                executorMb,
                Map.of(),
                settings);
    }

    /**
     * Spark 3.5 in client mode, with its driver, master and executors on Java 11. {@code env} is the client's, and {@code
     * settings} are further lines of {@code spark-defaults.conf}.
     */
    SparkJob startOlderSpark(String name, int executors, int executorMb, Map<String, String> env, String settings)
            throws IOException {
        Path prefix = Spark.olderPrefix();
        return new SparkJob(
                name,
                prefix.resolve("pyspark"),
                prefix.resolve("lib/jvm"),
                "client",
                executors,
                executorMb,
                env,
                settings);
    }

    private Application succeeded(String name) {
        Application app = cluster.awaitEnd(name);
        assertThat(app.finalStatus()).as("%s", app).isEqualTo(FinalStatus.SUCCEEDED);
        return app;
    }

    /** Its map tasks wait until {@link #finish}. On a secured site it is staged on HDFS. */
    final class SparkJob {
        private static final int HEAP_MB = 600;

        private final String name;
        private final Path signals;
        private final Program client;

        private SparkJob(
                String name,
                Path home,
                Path javaHome,
                String mode,
                int executors,
                int executorMb,
                Map<String, String> env,
                String settings)
                throws IOException {
            this.name = name;
            this.signals = Files.createDirectory(sandbox.path(name));
            Path conf = sandbox.write(
                    name + "-conf/spark-defaults.conf",
                    """
                    spark.yarn.jars local:%s/jars/*
                    spark.yarn.stagingDir %s
                    spark.yarn.maxAppAttempts 1
                    spark.yarn.populateHadoopClasspath false
                    spark.yarn.report.interval 250ms
                    spark.yarn.scheduler.heartbeat.interval-ms 250
                    spark.yarn.appMasterEnv.JAVA_HOME %3$s
                    spark.executorEnv.JAVA_HOME %3$s
                    spark.ui.enabled false
                    spark.shuffle.readHostLocalDisk false
                    spark.driver.memory %4$dm
                    spark.executor.memory %4$dm
                    spark.executor.memoryOverhead %5$dm
                    spark.executor.instances %6$d
                    spark.driver.extraJavaOptions %7$s
                    spark.executor.extraJavaOptions %7$s
                    spark.yarn.am.extraJavaOptions %7$s
                    """.formatted(
                                    home,
                                    cluster.kdc() == null
                                            ? sandbox.path(name + "-staging").toUri()
                                            : MiniHdfs.URL + "/user",
                                    javaHome,
                                    HEAP_MB,
                                    executorMb - HEAP_MB,
                                    executors,
                                    YarnCluster.CHEAP_JVM)
                            + settings);
            Map<String, String> all = new HashMap<>(env);
            all.put("SPARK_HOME", home.toString());
            all.put("SPARK_CONF_DIR", conf.getParent().toString());
            all.put("SPARK_SUBMIT_OPTS", YarnCluster.CHEAP_JVM);
            all.put("JAVA_HOME", javaHome.toString());
            client = cluster.start(
                    List.of(
                            home + "/bin/spark-submit",
                            "--master=yarn",
                            "--deploy-mode=" + mode,
                            "--name=" + name,
                            Spark.JOB.toString(),
                            signals.toString()),
                    all);
        }

        /** Waits until that many executors have begun a task, and returns the processes of those that are alive. */
        List<ProcessHandle> awaitExecutors(int count) throws IOException {
            List<ProcessHandle> alive = new ArrayList<>();
            for (Path worker : Spark.awaitWorkingExecutors(client, signals, count)) {
                if (ProcessHandle.of(Long.parseLong(Files.readString(worker)))
                        .flatMap(process -> process.info().command())
                        .isPresent()) {
                    alive.add(Spark.executorOf(worker));
                }
            }
            return alive;
        }

        /** Lets the map tasks run, and waits for the first result. */
        void awaitSums() throws IOException {
            Files.writeString(signals.resolve("go"), "");
            await("the sums of " + name)
                    .atMost(YarnCluster.LIMIT)
                    .failFast("spark-submit has exited", () -> !client.isAlive())
                    .until(() -> Files.exists(signals.resolve("sums")));
        }

        Application finish() throws IOException {
            Files.writeString(signals.resolve("go"), "");
            client.awaitExit(YarnCluster.LIMIT).output();
            assertThat(signals.resolve("sums")).hasContent(Spark.expectedSums());
            return succeeded(name);
        }
    }
}
