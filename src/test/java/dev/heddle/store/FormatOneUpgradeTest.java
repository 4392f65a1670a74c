package dev.heddle.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import dev.heddle.api.Page;
import dev.heddle.api.Task;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.manager.state.TaskRecord;
import dev.heddle.store.backup.H2Login;
import dev.heddle.store.backup.LossCheck;
import dev.heddle.store.backup.ReadOnlyStore;
import dev.heddle.store.database.Database;
import dev.heddle.store.history.HistoryReader;
import dev.heddle.store.state.SharedStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Stops the upgrade of a {@link FormatOneStore} before each of its writes in turn, and lets the next start finish. */
@Tag("full")
class FormatOneUpgradeTest {
    private static final int TASKS = 520;
    private static final AppId JOB = Records.id(1);
    private static final AppId MASTER = Records.id(2);

    @TempDir
    Path folder;

    private Path latestCopy;

    @Test
    void onH2ItCanBeKilledAtAnyPointAndTheStoreCanBeReadWithoutWriting() throws Exception {
        FormatOneStore.write(StoreConfiguration.h2Url(folder), TASKS);

        List<String> failures = killAtEachWrite(this::copyOfH2, (url, failure) -> {
            if (failure.contains("drop table saved_epoch")) {
                // As H2 leaves it when it is killed inside the statement before, which adds a column.
                new JdbcTemplate(new DriverManagerDataSource(url))
                        .execute("alter table store rename to store_copy_1_0");
            }
            LossCheck.run(latestCopy, H2Login.NONE);
            try (ReadOnlyStore store = new ReadOnlyStore(latestCopy, H2Login.NONE)) {
                assertWhatFreesRoomCanBeRead(store.history());
            }
        });

        assertThat(failures)
                .anyMatch(sql -> sql.contains("drop table saved_epoch"))
                .anyMatch(sql -> sql.contains("flyway_schema_history"))
                .contains("drop table containers");
    }

    @Test
    void onH2AMigrationThatFlywaySawFailIsRunAgain() throws IOException {
        FormatOneStore.write(StoreConfiguration.h2Url(folder), TASKS);
        String url = copyOfH2();
        JdbcTemplate sql = new JdbcTemplate(new DriverManagerDataSource(url));
        sql.execute("create table blocks (in_the_way integer)");
        assertThat(catchThrowable(() -> OpenStore.at(url))).hasMessageContaining("V2__commit_log");
        sql.execute("drop table blocks");

        assertWhole(url);
    }

    /** There Flyway has its own connection and one transaction, so only the writes that follow it are failed. */
    @Test
    void onPostgresItCanBeKilledAtAnyPointAndAStandbyCanStartMeanwhile() throws Exception {
        TestPostgres postgres = TestPostgres.shared();
        String original = postgres.newDatabase();
        FormatOneStore.write(original, TASKS);
        try (FailingPool pool = new FailingPool(original, write -> false)) {
            Database.open(pool);
        }
        String template = "template " + original.substring(original.lastIndexOf('/') + 1, original.indexOf('?'));

        List<String> failures = killAtEachWrite(() -> postgres.newDatabase(template), (url, failure) -> {
            try (FailingPool pool = new FailingPool(url, write -> false);
                    SharedStore standby = SharedStore.on(Database.open(pool))) {
                assertThat(standby.peek(RecoveredState::apps))
                        .as("half an application")
                        .isEmpty();
            }
        });

        assertThat(failures).contains("commit", "drop table containers");
    }

    /** Returns the statements at which it was killed. */
    private static List<String> killAtEachWrite(Callable<String> newCopy, BiConsumer<String, String> afterKill)
            throws Exception {
        List<String> failures = new ArrayList<>();
        while (true) {
            String url = newCopy.call();
            int survived = failures.size();
            FailingPool pool = new FailingPool(url, write -> write > survived);
            Throwable thrown = catchThrowable(() -> {
                try (OpenStore open = OpenStore.on(pool)) {
                    open.store().recover();
                }
            });
            if (pool.firstFailure().isEmpty()) {
                assertThat(thrown).isNull();
                assertWhole(url);
                return failures;
            }
            failures.add(pool.firstFailure());
            try {
                afterKill.accept(url, pool.firstFailure());
                assertWhole(url);
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("after a kill at write " + failures.size() + ": " + pool.firstFailure(), e);
            }
        }
    }

    private String copyOfH2() throws IOException {
        latestCopy = Files.createTempDirectory(folder, "copy");
        String url = StoreConfiguration.h2Url(latestCopy);
        Files.copy(StoreConfiguration.h2File(folder), StoreConfiguration.h2File(latestCopy));
        return url;
    }

    private static void assertWhatFreesRoomCanBeRead(HistoryReader history) {
        assertThat(history.inventory().liveAppsMentioning("s3cret")).containsExactlyInAnyOrder(JOB, MASTER);
        assertThat(history.inventory().endedSince(Records.START)).isEmpty();
        assertThat(history.inventory().hasAnyBetween(JOB, MASTER)).isTrue();
        assertThat(history.inventory().usersBetween(1, 2)).hasSize(2);
        List<String> asks = new ArrayList<>();
        history.inventory().forEachAskMentioning("s3cret", ask -> asks.add(ask.id()));
        assertThat(asks).containsExactly("ask");
    }

    private static void assertWhole(String url) {
        try (OpenStore open = OpenStore.at(url)) {
            RecoveredState state = open.store().recover();
            assertThat(state.epoch()).isGreaterThan(FormatOneStore.EPOCH);
            assertThat(state.apps()).hasSize(2);
            assertJob(state.apps().get(0), open.history());
            assertMaster(state.apps().get(1));
            assertThat(List.of("tasks", "grant_runs", "containers"))
                    .noneMatch(open.store().database()::hasTable);
        }
    }

    private static void assertJob(RecoveredState.App job, HistoryReader history) {
        List<ContainerRecord> records = IntStream.range(0, TASKS)
                .mapToObj(FormatOneStore::containerOfTask)
                .toList();
        List<TaskRecord> tasks =
                IntStream.range(0, TASKS).mapToObj(FormatOneStore::task).toList();
        assertThat(job.containers())
                .isEqualTo(records.stream().filter(ContainerRecord::live).toList());
        List<TaskRecord> recovered = new ArrayList<>();
        job.tasks().forEach(recovered::add);
        assertThat(recovered).isEqualTo(tasks);

        List<Container> listed = new ArrayList<>();
        String after = null;
        do {
            Page<Container> page = history.containers(JOB, null, null, after, Page.MAX_LIMIT);
            listed.addAll(page.items());
            after = page.next();
        } while (after != null);
        assertThat(listed)
                .isEqualTo(records.stream().map(ContainerRecord::container).toList());
        assertThat(history.containers(JOB, "main", 300, null, 9).items()).containsExactly(listed.get(300));
        assertThat(history.tasks(JOB, null, Task.State.RUNNING, group -> false, null, Page.MAX_LIMIT)
                        .items())
                .hasSize(TASKS / 2);
    }

    private static void assertMaster(RecoveredState.App master) {
        assertThat(master.asks()).containsExactly(Records.ask(2, 1, "ask", 4));
        assertThat(master.containers())
                .extracting(
                        each -> each.container().id().number(),
                        each -> each.container().state(),
                        ContainerRecord::undelivered)
                .containsExactly(
                        tuple(1L, Container.State.ACQUIRED, false),
                        tuple(2L, Container.State.COMPLETED, true),
                        tuple(3L, Container.State.RUNNING, false),
                        tuple(4L, Container.State.ACQUIRED, false));
    }
}
