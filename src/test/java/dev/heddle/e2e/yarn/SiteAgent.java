package dev.heddle.e2e.yarn;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.e2e.Program;
import dev.heddle.e2e.Project;
import dev.heddle.e2e.Sandbox;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** An agent of 4 GiB and 4 vcores whose only option is the folder of a {@link YarnCluster#stock} site that aggregates logs. */
final class SiteAgent {
    /** The launcher's limits. Verification loads more classes, which the jar's few libraries must then have. */
    private static final String AS_LAUNCHED =
            "-Xmn4m -Xmx512m -Xss512k -XX:+UnlockDiagnosticVMOptions -XX:+BytecodeVerificationRemote";

    private final YarnCluster cluster;
    private Program program;

    SiteAgent(Sandbox sandbox, YarnCluster cluster) {
        this.cluster = cluster;
        set("hostname", "127.0.0.1");
        set("resource.memory-mb", "4096");
        set("resource.cpu-vcores", "4");
        set("local-dirs", sandbox.path("disk-1") + "," + sandbox.path("disk-2"));
        set("log-dirs", sandbox.path("log-disk").toString());
        set("aux-services", "mapreduce_shuffle");
        set("remote-app-log-dir", sandbox.path("aggregated").toString());
        cluster.set("yarn-site.xml", "yarn.log-aggregation-enable", "true");
    }

    /** Sets {@code yarn.nodemanager.NAME} in the site's file. */
    void set(String name, String value) {
        cluster.set("yarn-site.xml", "yarn.nodemanager." + name, value);
    }

    /** Returns when it has registered. Also after {@link #kill}. */
    void start() {
        startOn(UnaryOperator.identity());
    }

    /** {@code machine} makes a command run there. */
    void startOn(UnaryOperator<List<String>> machine) {
        program = cluster.start(
                machine.apply(Project.heddle("agent", "--yarn-conf=" + cluster.conf())),
                Map.of("_JAVA_OPTIONS", AS_LAUNCHED));
        await("the agent")
                .failFast("the agent has exited", () -> !program.isAlive())
                .until(program::stderr, log -> log.contains("Registered as"));
    }

    String log() {
        return program.stderr();
    }

    void kill() {
        program.kill();
    }

    /** What {@code yarn logs} prints for each set of options, which must succeed. */
    List<String> yarnLogs(String... commands) {
        Program.Result result = cluster.startStock(
                        StockNodeCaller.class.getName(),
                        "logs",
                        String.join(" " + StockNodeCaller.NEXT + " ", commands))
                .awaitExit(YarnCluster.LIMIT);
        List<String> printed = List.of(result.output().split(StockNodeCaller.NEXT + "\\?\n", -1))
                .subList(0, commands.length);
        assertThat(printed).as(result.stderr()).allMatch(text -> text.endsWith("exit 0\n"));
        return printed;
    }

    /** Waits until the application's report says that all nodes have written its logs. */
    void awaitAggregated(AppId app) {
        await("the aggregation of " + app)
                .pollInterval(Duration.ofMillis(250))
                .until(
                        () -> cluster.getFromRoot("/ws/v1/cluster/apps/" + app),
                        json -> json.contains("\"logAggregationStatus\":\"SUCCEEDED\""));
    }
}
