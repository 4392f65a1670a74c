package dev.heddle.e2e.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Application;
import dev.heddle.api.FinalStatus;
import dev.heddle.e2e.Project;
import dev.heddle.e2e.RealProcesses;
import dev.heddle.e2e.Sandbox;
import java.net.URI;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs with {@code ./mvnw verify -Phive}, and not with the rest. */
@Tag("full")
@Tag("hive")
@ExtendWith(RealProcesses.class)
class HiveIT {
    private static final String SITE = "hive-site.xml";
    private static final String OPENS = Stream.of(
                    "lang",
                    "io",
                    "net",
                    "nio",
                    "time",
                    "util",
                    "util.regex",
                    "util.concurrent",
                    "util.concurrent.atomic")
            .map(name -> "--add-opens=java.base/java." + name + "=ALL-UNNAMED")
            .collect(Collectors.joining(" "));

    @Test
    void aQueryOnTezGroupsAndSortsThroughAnAgentsShuffle(Sandbox sandbox) {
        YarnCluster cluster = YarnCluster.stock(sandbox);
        SiteAgent agent = new SiteAgent(sandbox, cluster);
        Tez tez = new Tez(sandbox, cluster);
        cluster.set(SITE, "hive.execution.engine", "tez")
                .set("tez-site.xml", "tez.am.launch.cmd-opts", "-Xmx512m " + OPENS + " " + YarnCluster.CHEAP_JVM)
                .set(SITE, "hive.tez.container.size", "768")
                .set(SITE, "hive.tez.java.opts", "-Xmx512m " + OPENS + " " + YarnCluster.CHEAP_JVM)
                .set(SITE, "hive.exec.scratchdir", sandbox.path("scratch").toString())
                .set(
                        SITE,
                        "hive.exec.local.scratchdir",
                        sandbox.path("local-scratch").toString())
                .set(
                        SITE,
                        "hive.downloaded.resources.dir",
                        sandbox.path("resources").toString())
                .set(SITE, "hive.user.install.directory", sandbox.path("user").toString())
                .set(
                        SITE,
                        "hive.metastore.warehouse.dir",
                        sandbox.path("warehouse").toString())
                .set(SITE, "hive.metastore.schema.verification", "false")
                .set(SITE, "datanucleus.schema.autoCreateAll", "true")
                .set(SITE, "javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
        cluster.startServer();
        agent.start();
        String rows = IntStream.rangeClosed(1, 10_000)
                .mapToObj(n -> "k" + n % 3 + "," + n + "\n")
                .collect(Collectors.joining());
        URI table = sandbox.write("numbers/rows", rows).getParent().toUri();

        String printed = cluster.start(
                        Project.java(
                                "-cp",
                                tez.classPath() + ":" + Frameworks.HIVE.folder().resolve("*"),
                                Project.ROOT + "/src/test/frameworks/hive/Query.java",
                                "create external table numbers (k string, n int) row format delimited fields terminated by ','"
                                        + " location '" + table + "'",
                                "select k, count(*), sum(n) total from numbers group by k order by total desc"),
                        Map.of("JDK_JAVA_OPTIONS", OPENS))
                .awaitExit(YarnCluster.LIMIT)
                .output();

        assertThat(printed.lines().filter(line -> line.startsWith("row ")))
                .containsExactly("row k1\t3334\t16671667", "row k0\t3333\t16668333", "row k2\t3333\t16665000");
        Application app = cluster.awaitEnd(cluster.apps().get(0).name());
        assertThat(app.finalStatus()).as("%s", app).isEqualTo(FinalStatus.SUCCEEDED);
        assertThat(cluster.containers(app.id())).as("Tez's tasks").anyMatch(container -> !container.master());
    }
}
