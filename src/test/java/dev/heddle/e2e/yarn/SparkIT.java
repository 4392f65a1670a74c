package dev.heddle.e2e.yarn;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.FinalStatus;
import dev.heddle.console.SparkPages;
import dev.heddle.e2e.Program;
import dev.heddle.e2e.RealProcesses;
import dev.heddle.e2e.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Unmodified Spark, with authentication on and a list of servers whose first is down. An application is slow to start,
 * so each of the two carries several cases.
 */
@Tag("full")
@Tag("long")
@ExtendWith(RealProcesses.class)
class SparkIT {
    private static final String SERVERS = "http://127.0.0.1:8087," + YarnCluster.URL;
    /** In a container this path leads nowhere, as on another machine, so the adapter has to travel with the job. */
    private static final String CONF = "/proc/self/cwd/heddle-conf";

    private static Sandbox sandbox;
    private static YarnCluster cluster;
    private static Path home;
    private static String token;

    @BeforeAll
    static void moveSparkOver(Sandbox shared) {
        sandbox = shared;
        home = Spark.home();
        cluster = new YarnCluster(sandbox)
                .withAuthentication()
                .withAgentOptions("--trust-users")
                .withServerList(SERVERS)
                .start();
        token = cluster.heddle("token", "create", "--user=alice").output().strip();
        cluster.heddle("hadoop-conf", CONF, "--server=" + SERVERS, "--jar=" + Frameworks.adapter())
                .output();
        // An executor takes over half a node, so two lie on different nodes, and they must shuffle over the network.
        sandbox.write("spark/spark-defaults.conf", """
                spark.yarn.jars local:%s/jars/*
                spark.yarn.stagingDir %s
                spark.yarn.maxAppAttempts 1
                spark.yarn.report.interval 250ms
                spark.yarn.scheduler.heartbeat.interval-ms 250
                spark.hadoop.yarn.resourcemanager.webapp.address 127.0.0.1:8088
                spark.shuffle.readHostLocalDisk false
                spark.driver.memory 600m
                spark.executor.memory 600m
                spark.executor.memoryOverhead 1600m
                spark.driver.extraJavaOptions %3$s
                spark.executor.extraJavaOptions %3$s
                spark.yarn.am.extraJavaOptions %3$s
                """.formatted(
                        home, sandbox.path("staging").toUri(), YarnCluster.CHEAP_JVM));
    }

    @Test
    void inClientModeExecutorsComeWithTheWorkStayForTheirShuffleAndThenGo() throws IOException {
        Path signals = Files.createDirectory(sandbox.path("client"));
        Program driver = submit(
                "--name=elastic",
                "--deploy-mode=client",
                "--conf=spark.dynamicAllocation.enabled=true",
                "--conf=spark.dynamicAllocation.shuffleTracking.enabled=true",
                "--conf=spark.dynamicAllocation.maxExecutors=2",
                "--conf=spark.dynamicAllocation.executorIdleTimeout=2s",
                Spark.JOB.toString(),
                signals.toString(),
                "--linger");

        Spark.awaitWorkingExecutors(driver, signals, 2);
        AppId id = cluster.app("elastic").id();
        assertThat(executors(id)).hasSize(2).extracting(Container::nodeId).doesNotHaveDuplicates();
        browsePages(id);
        Files.createFile(signals.resolve("go"));
        assertThat(driver.awaitOutput("total .*\n").group()).isEqualTo("total 49995000 from 4 map tasks\n");

        await("the release of idle executors")
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> executors(id).stream().allMatch(each -> each.state() == Container.State.COMPLETED));
        assertThat(cluster.app("elastic").state()).isEqualTo(Application.State.RUNNING);
        Files.createFile(signals.resolve("end"));

        assertThat(driver.awaitExit().output()).contains(Spark.expectedSums());
        assertSucceeded("elastic");
    }

    @Test
    void inClusterModeAJobOutlivesTheServerAndAnExecutorThatIsKilledMeanwhile() throws IOException {
        Path signals = Files.createDirectory(sandbox.path("cluster"));
        Program client = submit(
                "--name=hardy", "--deploy-mode=cluster", "--num-executors=2", Spark.JOB.toString(), signals.toString());

        Path victim = Spark.awaitWorkingExecutors(client, signals, 2).get(0);
        browsePages(cluster.app("hardy").id());
        cluster.killServer();
        Spark.executorOf(victim).destroyForcibly();
        cluster.startServer();
        Spark.awaitWorkingExecutors(client, signals, 3);
        Files.createFile(signals.resolve("go"));

        client.awaitExit(YarnCluster.LIMIT).output();
        AppId id = assertSucceeded("hardy");
        assertThat(cluster.containers(id))
                .filteredOn(Container::master)
                .singleElement()
                .satisfies(
                        master -> assertThat(cluster.log(master.id(), "stdout")).contains(Spark.expectedSums()));
        assertThat(executors(id))
                .hasSize(3)
                .filteredOn(each -> victim.endsWith(each.id().toString()))
                .extracting(Container::exitCode)
                .containsExactly(137);
    }

    /** AmIpFilter sends whoever is not at the server's address to the proxy. */
    private static void browsePages(AppId id) {
        String direct = cluster.apps().stream()
                .filter(app -> app.id().equals(id))
                .findFirst()
                .orElseThrow()
                .master()
                .trackingUrl();
        String proxy = YarnCluster.URL + "/proxy/" + id;
        assertThat(curl("--write-out", "%{url_effective}", direct))
                .contains("Spark Jobs", "href=\"/proxy/" + id + "/static/webui.css\"")
                .endsWith(":8088/proxy/" + id + "/jobs/");
        assertThat(curl(proxy + "/static/webui.css")).contains(".navbar");
        cluster.java(
                        System.getProperty("java.class.path"),
                        SparkPages.class.getName(),
                        YarnCluster.URL + "/cluster/app/" + id,
                        token,
                        sandbox.path("browser-" + id).toString())
                .output();
    }

    private static String curl(String... arguments) {
        List<String> command =
                new ArrayList<>(List.of("curl", "-q", "-sS", "-4", "--fail-with-body", "--location-trusted"));
        command.addAll(List.of("--interface", "127.0.0.2", "--oauth2-bearer", token));
        command.addAll(List.of(arguments));
        return cluster.start(command).awaitExit().output();
    }

    private static Program submit(String... arguments) {
        List<String> command = new ArrayList<>(List.of("sh", "-c", ". heddle-conf/heddle-env.sh && exec \"$@\"", "sh"));
        command.addAll(List.of(home + "/bin/spark-submit", "--master=yarn"));
        command.addAll(List.of(arguments));
        return cluster.start(
                command,
                Map.of(
                        "SPARK_CONF_DIR",
                        sandbox.path("spark").toString(),
                        "SPARK_SUBMIT_OPTS",
                        YarnCluster.CHEAP_JVM,
                        "HEDDLE_TOKEN",
                        token));
    }

    private static List<Container> executors(AppId id) {
        return cluster.containers(id).stream()
                .filter(container -> !container.master() && container.startedAt() != null)
                .toList();
    }

    private static AppId assertSucceeded(String name) {
        Application app = cluster.awaitEnd(name);
        assertThat(app)
                .extracting(Application::finalStatus, Application::user, Application::type)
                .containsExactly(FinalStatus.SUCCEEDED, "alice", "SPARK");
        return app.id();
    }
}
