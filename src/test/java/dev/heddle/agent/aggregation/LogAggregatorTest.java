package dev.heddle.agent.aggregation;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.logs.LocalLogs;
import dev.heddle.agent.logs.LogHandler;
import dev.heddle.agent.status.LatestCredentials;
import dev.heddle.api.AppId;
import dev.heddle.api.Command;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Launch;
import dev.heddle.api.LogAggregationState.Status;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogAggregatorTest {
    private static final ContainerId ID = new ContainerId(1, new AppId(7, 1).attempt(1), 1);
    private static final AggregationOptions ROLLING = new AggregationOptions(Duration.ofHours(1), Duration.ofDays(7));

    private final List<Status> reported = new CopyOnWriteArrayList<>();
    private final List<String> written = new CopyOnWriteArrayList<>();
    private final List<ContainerId> collected = new ArrayList<>();
    private volatile boolean away;
    private AgentDataDir dataDir;
    private LogAggregator aggregator;
    private LogHandler handler;

    @BeforeEach
    void openDataDir(@TempDir Path folder) throws IOException {
        dataDir = AgentDataDir.tryOpen(folder).orElseThrow();
        Files.createDirectories(dataDir.dirsOf(ID).logs());
    }

    @AfterEach
    void close() throws IOException {
        aggregator.close();
        dataDir.close();
    }

    @Test
    void logsStayOnTheNodeThroughARestartAndAFailureUntilTheyAreWritten() throws IOException {
        append("stdout", "hello");
        start(null, null, null);
        restart(ROLLING);
        assertThat(isReleased()).isFalse();

        away = true;
        aggregator.afterApp(ID.app());
        await().until(() -> reported.contains(Status.FAILED));
        assertThat(isReleased()).isFalse();
        away = false;
        await().until(this::isReleased);

        assertThat(written).containsExactly("ann stderr= stdout=hello");
        assertThat(collected).containsExactly(ID);
        await().untilAsserted(() -> assertThat(reported).endsWith(Status.PENDING, Status.FAILED, Status.SUCCEEDED));
    }

    @Test
    void logsThatCannotBeWrittenGoOnceTheTimeForRetriesIsUp() throws IOException {
        away = true;
        start(null, null, null);
        restart(new AggregationOptions(null, Duration.ZERO));

        aggregator.afterApp(ID.app());

        await().until(this::isReleased);
        assertThat(written).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"^a, b$, ann aa=1", ", ^std, ann aa=1 ab=2", "(, ^std, ann aa=1 ab=2"})
    void patternsChooseLogsAndAMalformedOneLosesNone(String include, String exclude, String expected)
            throws IOException {
        append("aa", "1");
        append("ab", "2");
        start(include, exclude, null);

        aggregator.afterApp(ID.app());

        await().until(this::isReleased);
        assertThat(written).containsExactly(expected);
    }

    @Test
    void eachRoundTakesWhatIsNewAndAnEndedContainerLeavesBeforeItsApplication() throws IOException {
        append("rolled", "one");
        append("stdout", "last");
        start(null, null, "roll");
        roll(true, 1);
        restart(ROLLING);
        append("rolled", "two");
        roll(true, 2);
        Files.delete(dataDir.dirsOf(ID).logs().resolve("rolled"));
        append("rolled", "replaced");
        roll(true, 3);
        assertThat(isReleased()).isFalse();
        roll(false, 4);

        await().until(this::isReleased);
        assertThat(written)
                .containsExactly("ann rolled=one", "ann rolled=two", "ann rolled=replaced", "ann stdout=last");
    }

    private void roll(boolean live, int files) {
        await().until(() -> {
            aggregator.rollAll(id -> live);
            return written.size() >= files;
        });
    }

    private void append(String log, String text) throws IOException {
        Files.writeString(dataDir.dirsOf(ID).logs().resolve(log), text, CREATE, APPEND);
    }

    private boolean isReleased() throws IOException {
        return handler.handle(List.of(ID)).contains(ID);
    }

    private void start(String include, String exclude, String rolled) throws IOException {
        restart(ROLLING);
        Launch launch = Launch.of(Command.shell("true")).withDialect(Launch.Dialect.YARN);
        YarnOptions yarn = new YarnOptions(
                Map.of(), new YarnOptions.LogAggregation(include, exclude, rolled, null, null, null), null, false);
        aggregator.beforeStart(
                ContainerInfo.of(new NodeReply.Start(ID, "ann", Resources.of(1, 1), launch, null, null, yarn)),
                dataDir.dirsOf(ID),
                launch);
    }

    private void restart(AggregationOptions options) throws IOException {
        if (aggregator != null) {
            aggregator.close();
        }
        aggregator = new LogAggregator(
                this::write,
                dataDir,
                new LocalLogs(dataDir),
                options,
                new LatestCredentials(),
                news -> news.forEach(state -> reported.add(state.status())));
        handler = aggregator.before(finished -> {
            collected.addAll(finished);
            return finished;
        });
    }

    private void write(
            AggregatedFiles.NodeFile file, List<ContainerId> containers, AggregatedFiles.Source source, Path scratch)
            throws IOException {
        if (away) {
            throw new IOException("the NameNode is away");
        }
        source.copy(containers.get(0), scratch);
        StringBuilder text = new StringBuilder(file.owner().name());
        for (String name : new TreeSet<>(List.of(scratch.toFile().list()))) {
            text.append(" " + name + "=" + Files.readString(scratch.resolve(name)));
        }
        written.add(text.toString());
    }
}
