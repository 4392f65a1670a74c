package dev.heddle.cli.simulate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Locality;
import dev.heddle.api.Node;
import dev.heddle.api.Page;
import dev.heddle.api.QueueFileInfo;
import dev.heddle.api.Resources;
import dev.heddle.cli.Main;
import dev.heddle.cli.Screen;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.client.Samples;
import dev.heddle.client.ScriptedServer;
import dev.heddle.client.ScriptedServer.Answer;
import dev.heddle.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Document;
import tools.jackson.databind.JsonNode;

@Timeout(120)
class SimulateCommandTest {
    @TempDir
    Path folder;

    /** Three jobs of 100 s come at once, each for one core. The last names the queue {@code queue2}. */
    @BeforeEach
    void writeFiles() throws IOException {
        Files.writeString(
                folder.resolve("three.swf"), job(1, 0, 100, 1, 1) + job(2, 0, 100, 1, 1) + job(3, 0, 100, 1, 2));
        Files.writeString(folder.resolve("both.yaml"), "queues: [{name: queue1}, {name: queue2}]");
        Files.writeString(folder.resolve("one.yaml"), "queues: [{name: queue1}]");
    }

    @Test
    void itReportsEachQueueAndTheWhole() {
        String out = simulate("--trace @three.swf --nodes 1 --node-size vcores=1 --queues @both.yaml")
                .out();

        assertThat(out)
                .contains("(Standard Workload Format): 3 jobs, 3 tasks, seed 1", "1 node (32 GiB, 1 vcore in all)")
                .containsPattern("root +3 +0 +1m40s +3m20s +3m20s +2.00 +3.00 +100.0% +0.82 +0 +0.00")
                .containsPattern("root.queue1 +2 ")
                .containsPattern("root.queue2 +1 ");
    }

    @Test
    void nodesGivenTwiceAreComparedSideBySide() {
        String out = simulate("--trace @three.swf --nodes 1 --nodes 3 --node-size vcores=1")
                .out();

        assertThat(out).contains("A: 1 node ", "B: 3 nodes ").containsPattern("root +wait p95 +3m20s +0.0s +-3m20s");
    }

    @Test
    void theHeaviestUsersHaveARowEachAndTheOthersShareOne() throws IOException {
        StringBuilder trace = new StringBuilder();
        for (int user = 1; user <= 10; user++) {
            trace.append("%d 0 -1 %d 1 -1 -1 1 -1 -1 1 %d -1 -1 -1 -1 -1 -1\n".formatted(user, 3600 * user, user));
        }
        Files.writeString(folder.resolve("ten.swf"), trace);

        String out = simulate("--trace @ten.swf --nodes 1 --nodes 10 --node-size vcores=1")
                .out();

        assertThat(out)
                .containsPattern("user10 +A +10.00 +1 +1d21h +1d21h +5.50")
                .containsPattern("3 others +A +6.00 +3 +1h00m +3h00m +1.50")
                .containsPattern("3 others +B +6.00 +3 +0.0s +0.0s +1.00")
                .doesNotContain("user3");
    }

    @Test
    void aJobThatOneQueueFileRefusesIsCountedAndExplained() {
        String out = simulate("--trace @three.swf --nodes 1 --queues @both.yaml --queues @one.yaml")
                .out();

        assertThat(out)
                .containsPattern("root +unfinished +0 +1 +\\+1")
                .containsPattern("root.queue2 +wait p50 +0.0s +- +-")
                .containsPattern("B: 1 job did not finish \\(REFUSED\\), such as 3: .*queue2");
    }

    @Test
    void theSameSeedGivesTheSameBytesInAnyLocale() throws IOException {
        Files.writeString(
                folder.resolve("busy.swf"),
                IntStream.range(0, 40)
                        .mapToObj(i -> job(i, i / 3 * 10, 10 + i % 4 * 10, 1 + i % 5, 1 + i % 2))
                        .collect(Collectors.joining()));
        List<String> first = allReports();
        Locale usual = Locale.getDefault();
        try {
            Locale.setDefault(Locale.GERMANY);
            assertThat(allReports()).isEqualTo(first);
        } finally {
            Locale.setDefault(usual);
        }
    }

    @Test
    void thePageIsWellFormedSelfContainedAndShowsNamesAsText() throws Exception {
        Files.writeString(folder.resolve("<b>&.json"), """
                {"jobID": "<script>x</script>", "queue": "<img>", "submitTime": 1,
                 "mapTasks": [{"startTime": 1, "finishTime": 9}]}
                """);

        simulate("--trace @<b>&.json --nodes 1 --queues none --queues @one.yaml --html @page.html");

        Path file = folder.resolve("page.html");
        Document page =
                DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(file.toFile());
        assertThat(page.getDocumentElement().getTextContent()).contains("<b>&.json", "<script>x</script>", "<img>");
        assertThat(page.getElementsByTagName("svg").getLength()).isEqualTo(4);
        assertThat(Files.readString(file))
                .contains("prefers-color-scheme: dark")
                .doesNotContain("<script", "<img", "src=", "href=", "url(", "NaN", "Infinity");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --nodes 1                                            | give either --trace FILE or --from-history
            --trace @three.swf --from-history 1d                 | give either --trace FILE or --from-history
            --trace @three.swf                                   | say how many nodes
            --trace @three.swf --nodes 0                         | --nodes is 0; it must be from 1
            --trace @three.swf --nodes 1 --nodes 2 --nodes 3     | at most twice
            --trace @three.swf --nodes 1 --node-size 64Gi        | --node-size is like memory=64Gi,vcores=16
            --trace @three.swf --nodes 1 --node-size vcores=0    | a node needs some memory and vcores
            --trace @three.swf --nodes 1 --html @no/page.html    | there is no such folder
            --trace @missing --nodes 1                           | there is no such file
            --trace @one.yaml --nodes 1                          | one.yaml: line 1: it has 3 fields
            """)
    void badInputIsOneLine(String words, String message) {
        assertThat(run(words, ExitCodes.BAD_INPUT).err().lines())
                .singleElement()
                .asString()
                .contains(message);
    }

    @Test
    void historyRunsOnTheClustersOwnNodesAndQueues() {
        JsonNode run = Json.mapper()
                .readTree(history(true, "--json", ExitCodes.OK).out())
                .at("/runs/0");

        assertThat(run.at("/capacity/memoryMb").asInt()).isEqualTo(4096);
        assertThat(run.at("/queueFile").asString()).isEqualTo("current");
        assertThat(run.at("/outcome/spanMs").asLong())
                .as("two tasks of 10 s on one core")
                .isEqualTo(20_000);
    }

    @Test
    void whoMayNotReadTheClusterIsToldWhatToGive() {
        assertThat(history(false, "", ExitCodes.BAD_INPUT).err())
                .contains("may not read the cluster's nodes; give --nodes");

        Screen screen = history(false, "--nodes 2", ExitCodes.OK);

        assertThat(screen.err()).contains("may not read the queue file", "left out 1 job still waiting or running");
        assertThat(screen.out()).contains("1 job, 2 tasks", "queue file: none");
    }

    @Test
    void onlyALongRunShowsProgressAndThenEveryFewSeconds() {
        Screen screen = new Screen();
        AtomicLong nanos = new AtomicLong();
        ReplayTicker ticker = new ReplayTicker(screen.terminal, "replaying", nanos::get);

        for (int second = 0; second < 10; second++) {
            nanos.set(Duration.ofSeconds(second).toNanos());
            ticker.at(second, 10);
        }

        assertThat(screen.err().lines())
                .containsExactly("heddle: replaying: 2 of 10 jobs", "heddle: replaying: 7 of 10 jobs");
        assertThat(screen.out()).isEmpty();
    }

    private List<String> allReports() throws IOException {
        String words = "--trace @busy.swf --nodes 2 --nodes 3 --node-size vcores=3 --queues @both.yaml --seed 7";
        return List.of(
                simulate(words + " --html @page.html").out(),
                simulate(words + " --json").out(),
                Files.readString(folder.resolve("page.html")));
    }

    private Screen history(boolean admin, String words, int exit) {
        Answer forbidden = Answer.problem(403, "forbidden", "not for you");
        QueueFileInfo queues = new QueueFileInfo("queues: [{name: default}]", "yaml", List.of(), "");
        Map<String, Answer> answers = Map.of(
                "apps",
                page(Samples.running(2), Samples.succeeded(2)),
                "groups",
                page(),
                "containers",
                page(ranTenSeconds(0), ranTenSeconds(1)),
                "nodes",
                admin ? page(node(Node.State.RUNNING), node(Node.State.LOST)) : forbidden,
                "config",
                admin ? Answer.json(queues) : forbidden);
        try (ScriptedServer server = new ScriptedServer()) {
            server.otherwise(call -> answers.get(call.uri().getPath().replaceAll(".*/", "")));
            return run("--from-history 7d --server " + server.url() + " " + words, exit);
        }
    }

    private static Answer page(Object... items) {
        return Answer.json(new Page<>(List.of(items), null));
    }

    private static Node node(Node.State state) {
        return new Node(
                Samples.NODE,
                state,
                null,
                "/r",
                Map.of(),
                Resources.of(4096, 1),
                Resources.NONE,
                0,
                null,
                null,
                "",
                null,
                null,
                Instant.EPOCH,
                Instant.EPOCH,
                List.of(),
                null,
                Node.Kind.AGENT);
    }

    private static Container ranTenSeconds(int index) {
        return new Container(
                Samples.containerId(index),
                Container.State.COMPLETED,
                Samples.NODE,
                Samples.SIZE,
                "main",
                Locality.OFF_SWITCH,
                false,
                "main",
                index,
                1,
                0,
                ExitReason.EXITED,
                "",
                null,
                Instant.EPOCH,
                Instant.EPOCH,
                Instant.ofEpochSecond(10),
                Map.of());
    }

    private static String job(int id, int submit, int seconds, int processors, int queue) {
        return id + " " + submit + " 0 " + seconds + " " + processors + " -1 -1 -1 -1 -1 1 1 1 1 " + queue
                + " -1 -1 -1\n";
    }

    private Screen simulate(String words) {
        return run(words, ExitCodes.OK);
    }

    /** An at sign stands for the test's folder. */
    private Screen run(String words, int exit) {
        Screen screen = new Screen();
        String[] args = List.of(("simulate " + words).strip().split(" ")).stream()
                .map(word -> word.replace("@", folder + "/"))
                .toArray(String[]::new);
        assertThat(Main.run(screen.terminal, args)).as(screen::err).isEqualTo(exit);
        return screen;
    }
}
