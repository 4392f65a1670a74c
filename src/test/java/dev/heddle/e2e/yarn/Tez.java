package dev.heddle.e2e.yarn;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Application;
import dev.heddle.api.FinalStatus;
import dev.heddle.e2e.Project;
import dev.heddle.e2e.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Tez's own example {@code orderedwordcount}, on a {@link YarnCluster#stock} site whose nodes have MapReduce's shuffle. */
final class Tez {
    private static final String SITE = "tez-site.xml";
    private static final String NAME = "OrderedWordCount";

    private final Sandbox sandbox;
    private final YarnCluster cluster;

    /** At any time, since only Tez's client reads what it sets. */
    Tez(Sandbox sandbox, YarnCluster cluster) {
        this.sandbox = sandbox;
        this.cluster = cluster;
        cluster.set(SITE, "tez.ignore.lib.uris", "true")
                .set(SITE, "tez.cluster.additional.classpath.prefix", classPath())
                .set(SITE, "tez.staging-dir", sandbox.path("tez-staging").toString())
                // Tez 0.10's own page does not start on Hadoop 3.5.
                .set(SITE, "tez.am.tez-ui.webservice.enable", "false")
                .set(SITE, "tez.am.resource.memory.mb", "768")
                .set(SITE, "tez.am.launch.cmd-opts", "-Xmx256m " + YarnCluster.CHEAP_JVM)
                .set(SITE, "tez.task.launch.cmd-opts", "-Xmx256m " + YarnCluster.CHEAP_JVM)
                .set(SITE, "tez.am.am-rm.heartbeat.interval-ms.max", "250")
                .set(SITE, "tez.am.sleep.time.before.exit.millis", "1000")
                .set(SITE, "tez.runtime.io.sort.mb", "16")
                // Every byte crosses the shuffle, and a task that fails or must run again fails the job.
                .set(SITE, "tez.runtime.optimize.local.fetch", "false")
                .set(SITE, "tez.am.max.app.attempts", "1")
                .set(SITE, "tez.am.task.max.failed.attempts", "1");
    }

    /** Runs once on a cluster. Two tasks split, two sum and one sorts, in containers of {@code taskMb}. */
    Application wordCount(int taskMb) throws IOException {
        return wordCount(taskMb, Map.of());
    }

    /** {@code env} is the client's, such as one with a Kerberos ticket. */
    Application wordCount(int taskMb, Map<String, String> env) throws IOException {
        List<String> words =
                new Random(7).ints(40_000, 0, 500).mapToObj(word -> "w" + word).toList();
        Path input = sandbox.write("tez-input/0", String.join("\n", words.subList(0, 25_000)))
                .getParent();
        sandbox.write("tez-input/1", String.join("\n", words.subList(25_000, words.size())));
        Path output = sandbox.path("tez-output");
        cluster.start(
                        Project.java(
                                "-cp",
                                classPath(),
                                "org.apache.tez.examples." + NAME,
                                "-Dtez.task.resource.memory.mb=" + taskMb,
                                "-disableSplitGrouping",
                                input.toUri().toString(),
                                output.toUri().toString(),
                                "2"),
                        env)
                .awaitExit(YarnCluster.LIMIT)
                .output();

        List<String[]> rows = new ArrayList<>();
        for (String line : Files.readAllLines(output.resolve("part-v002-o000-r-00000"))) {
            rows.add(line.split("\t"));
        }
        assertThat(rows.stream().collect(toMap(row -> row[0], row -> Long.valueOf(row[1]))))
                .isEqualTo(words.stream().collect(groupingBy(word -> word, counting())));
        assertThat(rows).extracting(row -> Long.valueOf(row[1])).isSorted();
        Application app = cluster.awaitEnd(NAME);
        assertThat(app.finalStatus()).as("%s", app).isEqualTo(FinalStatus.SUCCEEDED);
        return app;
    }

    String classPath() {
        return cluster.conf() + ":" + Frameworks.HADOOP.folder().resolve("*") + ":"
                + Frameworks.TEZ.folder().resolve("*");
    }
}
