package dev.heddle.e2e.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Container;
import dev.heddle.api.Env;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FinalStatus;
import dev.heddle.e2e.Project;
import dev.heddle.e2e.RealProcesses;
import dev.heddle.e2e.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Agents fetch from a real HDFS, in which only alice can read {@code /user/alice}. */
@Tag("full")
@Tag("long")
@ExtendWith(RealProcesses.class)
class HdfsIT {
    private static final String HOME = MiniHdfs.URL + "/user/alice";
    private static final String SKIP_LIST = HOME + "/kit/word%20lists/skip";

    private static Sandbox sandbox;
    private static YarnCluster cluster;
    private static MapReduce mapReduce;
    private static Map<String, Long> words;

    @BeforeAll
    static void start(Sandbox own) throws IOException {
        sandbox = own;
        cluster = new YarnCluster(sandbox);
        mapReduce = new MapReduce(sandbox, cluster);
        words = mapReduce.writeInput("home/input", 2);
        sandbox.write("home/kit/word lists/skip", "w1\nw2\n");
        sandbox.write("home/kit/list.sh", "#!/bin/sh\nfind -L kit -type f | sort\n");

        cluster.startHdfs().awaitOutput(MiniHdfs.READY);
        // One fetch by hand makes the archive that the agents' fetches start from.
        List<String> first = fetcher();
        first.addAll(List.of(SKIP_LIST, sandbox.path("first").toString()));
        cluster.start(first, Map.of(Env.SUBMITTER, "alice")).awaitExit().output();
        cluster.withAgentOptions("--fetcher=hdfs='" + String.join("' '", fetcher()) + "'")
                .start();
    }

    private static List<String> fetcher() {
        String classPath = Frameworks.HADOOP.classPath() + ":" + cluster.conf();
        return new ClassArchive(sandbox.path("fetcher.jsa")).java("-cp", classPath, "dev.heddle.hadoop.HdfsFetcher");
    }

    @Test
    void aMapReduceJobIsStagedOnHdfsAndReadsAndWritesThere() throws IOException {
        String printed = mapReduce
                .startWordCount(
                        "alice",
                        "-Dyarn.app.mapreduce.am.staging-dir=/user/alice/staging",
                        "-Dmapreduce.job.reduces=2",
                        "-Dmapreduce.client.libjars.wildcard=true",
                        "-Dmapreduce.job.cache.files=" + SKIP_LIST + "#skipped",
                        "-D" + WordCount.SKIP + "=skipped",
                        HOME + "/input",
                        HOME + "/output")
                .awaitExit(YarnCluster.LIMIT)
                .output();

        Map<String, Long> expected = new HashMap<>(words);
        assertThat(expected.remove("w1")).isPositive();
        assertThat(expected.remove("w2")).isPositive();
        assertThat(MapReduce.counts(printed)).isEqualTo(expected);
        assertThat(cluster.awaitEnd("word count").finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
    }

    @Test
    void aFolderComesWholeWithItsModesAndNothingElse() {
        Container task = run("folder", "alice", "kit/list.sh && cat kit/word*/skip", HOME + "/kit", "bm90IEhhZG9vcCdz");
        assertThat(task.diagnostics()).isEmpty();
        assertThat(cluster.log(task.id(), "stdout")).isEqualTo("kit/list.sh\nkit/word lists/skip\nw1\nw2\n");
    }

    @Test
    void anotherUserIsRefusedUnlessTheLaunchHasAlicesToken() throws IOException {
        Container refused = run("refused", "bob", "cat skip", SKIP_LIST, "");
        assertThat(refused.exitReason()).isEqualTo(ExitReason.LOCALIZATION_FAILED);
        assertThat(refused.diagnostics())
                .contains("Permission denied: user=bob")
                .doesNotContain("\tat ");

        String tokens = Base64.getEncoder().encodeToString(Files.readAllBytes(sandbox.path("alice.tokens")));
        Container delegated = run("delegated", "bob", "cat skip", SKIP_LIST, tokens);
        assertThat(delegated.diagnostics()).isEmpty();
        assertThat(cluster.log(delegated.id(), "stdout")).isEqualTo("w1\nw2\n");
    }

    @Test
    void aMissingFileIsNamed() {
        assertThat(run("missing", "alice", "true", HOME + "/absent", "").diagnostics())
                .contains("File does not exist", "/user/alice/absent");
    }

    private static Container run(String name, String user, String command, String source, String credentials) {
        String spec = """
                name: %s
                tasks:
                  - command: %s
                    files: ["%s"]
                """.formatted(name, command, source)
                + (credentials.isEmpty() ? "" : "    credentials: " + credentials + "\n");
        String file = sandbox.write(name + ".yaml", spec).toString();
        var submitted = cluster.start(Project.heddle("submit", file), Map.of("HEDDLE_USER", user))
                .awaitExit();
        assertThat(cluster.apps())
                .as("after %s", submitted)
                .anyMatch(app -> app.name().equals(name));
        return cluster.containers(cluster.awaitEnd(name).id()).get(0);
    }
}
