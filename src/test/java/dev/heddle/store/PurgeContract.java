package dev.heddle.store;

import static dev.heddle.api.Application.State.FINISHED;
import static dev.heddle.api.Application.State.RUNNING;
import static dev.heddle.api.Container.State.COMPLETED;
import static dev.heddle.store.Records.START;
import static dev.heddle.store.Records.app;
import static dev.heddle.store.Records.changes;
import static dev.heddle.store.Records.container;
import static dev.heddle.store.Records.containerId;
import static dev.heddle.store.Records.id;
import static dev.heddle.store.Records.submission;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppFilter;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Attempt;
import dev.heddle.api.Command;
import dev.heddle.api.Container;
import dev.heddle.api.Launch;
import dev.heddle.api.Node;
import dev.heddle.api.Page;
import dev.heddle.api.Task;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.manager.state.AuditRecord;
import dev.heddle.manager.state.ChargeRecord;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.manager.state.TaskRecord;
import dev.heddle.server.retention.HistorySettings;
import dev.heddle.server.space.DiskBudget;
import dev.heddle.store.database.Database;
import dev.heddle.store.history.HistoryReader;
import dev.heddle.store.retention.HistoryLimits;
import dev.heddle.store.retention.HistoryPurger;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** What retention promises on every database. Application {@code n} ends {@code n + 1} seconds after the start. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class PurgeContract {
    private static final Duration DAY = Duration.ofDays(1);
    private static final Instant LATER = START.plus(Duration.ofHours(1));
    private static final int MANY = 1_000_000;
    private static final long HUGE = 1L << 40;
    private static final List<String> TABLES = List.of(
            "submissions",
            "apps",
            "app_listing",
            "app_tags",
            "attempts",
            "asks",
            "ask_counts",
            "blocks",
            "block_tasks",
            "long_diagnostics",
            "events",
            "purging");

    private OpenStore open;
    private HistoryReader history;
    private HistoryPurger purge;
    private int epoch;

    /** The JDBC URL of an empty database. */
    abstract String url();

    @BeforeEach
    void empty() {
        open = open == null ? OpenStore.at(url()) : open;
        history = open.history();
        purge = new HistoryPurger(Database.open(open.pool()), open.store());
        epoch = open.empty();
    }

    @AfterAll
    void close() {
        open.close();
    }

    @Test
    void anApplicationThatEndsDuringASweepDoesNotComeBackFromTheLog() {
        store(1, RUNNING, 1);
        AtomicBoolean endsAtNextRead = new AtomicBoolean();
        Database racing = Database.open(new DelegatingDataSource(open.pool()) {
            @Override
            public Connection getConnection() throws SQLException {
                if (endsAtNextRead.getAndSet(false)) {
                    commit(List.of(app(1, FINISHED)));
                    open.store().log().writeLists();
                }
                return super.getConnection();
            }
        });
        endsAtNextRead.set(true);

        new HistoryPurger(racing, open.store())
                .expire(epoch, new HistoryLimits(DAY, MANY, MANY, HUGE, MANY), LATER.plus(DAY), Records.HIDE_ALL);
        open.store().recover();

        assertThat(purge.expired()).containsExactly(id(1));
        assertThat(history.app(id(1))).isEmpty();
    }

    @Test
    void anOldApplicationReadsAsGoneAtOnceAndThenLeavesNoRow() {
        store(1, FINISHED, 600);
        store(2, RUNNING, 1);
        store(100, FINISHED, 1);

        purge.expire(
                epoch,
                new HistoryLimits(DAY, MANY, MANY, HUGE, MANY),
                START.plus(DAY).plusSeconds(50),
                Records.HIDE_ALL);

        assertThat(history.app(id(1))).isEmpty();
        assertThat(history.containers(id(1), null, null, null, 9).items()).isEmpty();
        assertThat(history.events(id(1), null, 9).items()).isEmpty();
        assertThat(listed(new AppFilter(Set.of(), null, null, "tag", null, null, null)))
                .containsExactly(100, 2);
        assertThat(history.hasExpired(id(1))).isTrue();
        assertThat(history.hasExpired(id(3))).isFalse();
        assertThat(history.hasExpired(new AppId(7, 1))).isFalse();

        assertThat(purge.expired()).containsExactly(id(1));
        purge.erase(epoch, purge.expired());
        assertThat(TABLES)
                .allSatisfy(table ->
                        assertThat(numbers("select app_number from " + table)).doesNotContain(1));
        assertThat(numbers("select distinct app_number from blocks")).containsExactlyInAnyOrder(2, 100);
    }

    @Test
    void beyondTheNumberOfApplicationsTheFirstToEndGoButNoneWithinAMinute() {
        store(1, RUNNING, 0);
        storeEnded(2, 251);
        HistoryLimits three = new HistoryLimits(DAY, 3, MANY, HUGE, MANY);

        purge.expire(epoch, three, START.plusSeconds(300), Records.HIDE_ALL);
        assertThat(listed(AppFilter.ALL)).hasSize(14);

        purge.expire(epoch, three, LATER, Records.HIDE_ALL);
        assertThat(listed(AppFilter.ALL)).containsExactly(251, 250, 249, 1);
    }

    @Test
    void onlyTheContainersOfEndedApplicationsCrowdOthersOut() {
        store(1, RUNNING, 50);
        IntStream.of(2, 3, 4).forEach(app -> store(app, FINISHED, 10));

        for (int sweep = 0; sweep < 2; sweep++) {
            purge.expire(epoch, new HistoryLimits(DAY, MANY, 25, HUGE, MANY), LATER, Records.HIDE_ALL);
        }

        assertThat(listed(AppFilter.ALL)).containsExactly(4, 3, 1);
    }

    @Test
    void beyondEachLimitTheOldestOfWhoeverHoldsTheMostGo() {
        storeEnded(1, "bob", 2, 0);
        IntStream.rangeClosed(2, 9).forEach(app -> storeEnded(app, "eve", 2, 100_000));

        purge.expire(epoch, new HistoryLimits(DAY, 7, MANY, HUGE, MANY), LATER, Records.HIDE_ALL);
        assertThat(listed(AppFilter.ALL)).containsExactly(9, 8, 7, 6, 5, 4, 1);
        purge.expire(epoch, new HistoryLimits(DAY, MANY, 10, HUGE, MANY), LATER, Records.HIDE_ALL);
        assertThat(listed(AppFilter.ALL)).containsExactly(9, 8, 7, 6, 1);
        purge.expire(epoch, new HistoryLimits(DAY, MANY, MANY, 250_000, MANY), LATER, Records.HIDE_ALL);
        assertThat(listed(AppFilter.ALL)).containsExactly(9, 8, 1);
    }

    @Test
    void nobodyPaysForAFloodThatIsTooNewToGo() {
        storeEnded(1, "bob", 0, 0);
        IntStream.rangeClosed(200, 209).forEach(app -> storeEnded(app, "eve", 0, 0));

        purge.expire(epoch, new HistoryLimits(DAY, 3, MANY, HUGE, MANY), START.plusSeconds(220), Records.HIDE_ALL);

        assertThat(listed(AppFilter.ALL)).hasSize(11);
    }

    @Test
    void anApplicationBeyondALimitByItselfStaysForADayAndTakesNoOtherAlong() {
        storeEnded(1, "bob", 2, 0);
        storeEnded(2, "eve", 2, 0);
        storeEnded(3, "eve", 50, 0);
        storeEnded(4, "eve", 50, 0);
        HistoryLimits ten = new HistoryLimits(DAY.multipliedBy(30), MANY, 10, HUGE, MANY);

        purge.expire(epoch, ten, LATER, Records.HIDE_ALL);
        assertThat(listed(AppFilter.ALL)).containsExactly(4, 2, 1);
        purge.expire(epoch, ten, LATER.plus(DAY), Records.HIDE_ALL);
        assertThat(listed(AppFilter.ALL)).containsExactly(2, 1);
    }

    @Test
    void aLargeApplicationThatEndsInAFullHistoryStaysForADay() {
        storeEnded(1, "bob", 5, 0);
        storeEnded(2, "eve", 1, 0);
        storeEnded(3, "eve", 8, 0);
        storeEnded(4, "eve", 1, 0);
        HistoryLimits ten = new HistoryLimits(DAY.multipliedBy(30), MANY, 10, HUGE, MANY);

        purge.expire(epoch, ten, LATER, Records.HIDE_ALL);
        assertThat(listed(AppFilter.ALL)).containsExactly(4, 3, 1);
        purge.expire(epoch, ten, LATER.plus(DAY), Records.HIDE_ALL);
        assertThat(listed(AppFilter.ALL)).containsExactly(4, 1);
    }

    @Test
    void aFloodOfTheAuditLogCostsOnlyItsOwnEntries() {
        audit(1, 2, "bob", 0, false);
        audit(3, 12, "eve", 900, false);

        purge.trimAudit(epoch, Instant.EPOCH, 8, HUGE);
        assertThat(numbers("select entry_number from audit")).containsExactlyInAnyOrder(1, 2, 7, 8, 9, 10, 11, 12);
        purge.trimAudit(epoch, Instant.EPOCH, MANY, 2500);
        assertThat(numbers("select entry_number from audit")).containsExactlyInAnyOrder(1, 2, 11, 12);
    }

    @Test
    @Tag("full")
    void aFloodOfRefusalsPushesOutNeitherChangesNorTheRefusalsOfOthers() {
        audit(1, 1, "eve", 0, false);
        audit(2, 2, "bob", 0, true);
        audit(3, 3 + (int) AuditRecord.KEPT_REFUSALS, "eve", 0, true);

        purge.trimAudit(epoch, Instant.EPOCH, MANY, HUGE);

        assertThat(numbers("select entry_number from audit where entry_number <= 5"))
                .containsExactlyInAnyOrder(1, 2, 5);
    }

    @Test
    void aLiveApplicationKeepsItsLiveAndNewestContainersAndEachTasksLatest() {
        store(1, RUNNING, 0);
        commit(List.of(
                container(containerId(1, 1, 1, 1), Container.State.RUNNING),
                container(containerId(1, 1, 1, 2), COMPLETED, "main", 0),
                container(containerId(1, 1, 1, 3), COMPLETED, "main", 0, 2),
                new TaskRecord(
                        id(1),
                        0,
                        new Task("main", 0, Task.State.FAILED, 2, 2, containerId(1, 1, 1, 3), Records.NODE, 1, null)),
                container(containerId(1, 1, 1, 4), COMPLETED),
                container(containerId(1, 1, 1, 5), COMPLETED),
                container(containerId(1, 1, 1, 6), COMPLETED)));

        open.store().log().checkpoint();
        purge.trimLive(epoch, new HistoryLimits(DAY, MANY, MANY, HUGE, 2));

        assertThat(containersOf(1)).containsExactlyInAnyOrder(1, 3, 5, 6);
    }

    @Test
    void aBusyMasterKeepsExactlyItsNewestContainersAndThoseThatAreLive() {
        store(1, RUNNING, 2000);
        commit(List.of(container(containerId(1, 1, 1, 600), Container.State.RUNNING)));

        open.store().log().checkpoint();
        purge.trimLive(epoch, new HistoryLimits(DAY, MANY, MANY, HUGE, 300));

        assertThat(containersOf(1))
                .isEqualTo(IntStream.concat(IntStream.of(600), IntStream.rangeClosed(1701, 2000))
                        .boxed()
                        .toList());
    }

    @Test
    void beyondTheirBytesTheEndedContainersOfTheLargestUsersLargestLiveApplicationGo() {
        Map.of(1, 6, 2, 2, 3, 40).forEach((app, containers) -> {
            commit(List.of(app(app, RUNNING, app == 1 ? "bob" : "eve", "root.default", "job")));
            commit(IntStream.rangeClosed(3, containers + 2)
                    .mapToObj(n -> failed(container(containerId(app, 1, 1, n), COMPLETED), 3940))
                    .toList());
        });
        commit(List.of(
                container(containerId(3, 1, 1, 1), Container.State.RUNNING),
                container(containerId(3, 1, 1, 2), COMPLETED, "main", 0, 2)));

        open.store().log().checkpoint();
        purge.trimLive(epoch, new HistoryLimits(DAY, MANY, MANY, 2 * 13 * 4000, MANY));

        assertThat(containersOf(1)).hasSize(6);
        assertThat(containersOf(2)).hasSize(2);
        assertThat(containersOf(3)).containsExactlyInAnyOrder(1, 2, 38, 39, 40, 41, 42);
    }

    @Test
    void beyondItsBytesTheOldestUsageOfWhoeverHoldsTheMostLosesItsTagsAndTotalsStay() {
        commit(List.of(charge(0, "bob", "hive_1"), charge(0, "bob", "hive_2"), charge(0, "eve")));
        commit(IntStream.range(0, 12)
                .mapToObj(n -> charge(n / 3, "eve", "x".repeat(1000) + n))
                .toList());

        for (int sweep = 0; sweep < 2; sweep++) {
            open.store().log().checkpoint();
            purge.trimUsageTags(epoch, 4000);
        }

        String eve = " from resource_usage where user_name = 'eve' and queue = 'root.default'";
        assertThat(numbers("select hour_ms / 3600000" + eve + " and tags <> '[]'"))
                .containsExactly(3, 3, 3);
        assertThat(numbers("select sum(seconds)" + eve + " group by hour_ms order by hour_ms"))
                .containsExactly(40, 30, 30, 30);
        assertThat(numbers("select 1" + eve)).hasSize(7);
        assertThat(numbers("select seconds from resource_usage where tags like '%hive%'"))
                .containsExactly(10, 10);
    }

    @Test
    void aLongTimelineLosesItsMiddle() {
        store(1, RUNNING, 0);
        commit(IntStream.rangeClosed(2, 2100)
                .mapToObj(n -> Records.event(1, n, ""))
                .toList());

        open.store().log().checkpoint();
        purge.trimLive(epoch, new HistoryLimits(DAY, MANY, MANY, HUGE, MANY));

        assertThat(numbers("select event_number from events")).hasSize(2002).contains(1, 1001, 1100, 2100);
    }

    @Test
    void theAuditLogIsBoundedByNumberAndByAgeButKeepsItsNewestEntry() {
        for (int n = 1; n <= 5; n++) {
            open.execute("insert into audit (entry_number, at_ms, user_name, action, body) values (%d, %d, '', '', '')"
                    .formatted(n, n));
        }

        purge.trimAudit(epoch, Instant.EPOCH, 4, HUGE);
        assertThat(numbers("select entry_number from audit")).containsExactlyInAnyOrder(2, 3, 4, 5);
        purge.trimAudit(epoch, Instant.ofEpochMilli(4), 4, HUGE);
        assertThat(numbers("select entry_number from audit")).containsExactlyInAnyOrder(4, 5);
        purge.trimAudit(epoch, LATER, 4, HUGE);
        assertThat(numbers("select entry_number from audit")).containsExactly(5);
    }

    @Test
    void theLeapOfItsNumbersAtARestartCostsTheAuditLogNothing() {
        for (long number : List.of(1L, 2L, 1L << 40)) {
            open.execute("insert into audit (entry_number, at_ms, user_name, action, body) values (%d, 1, '', '', '')"
                    .formatted(number));
        }

        purge.trimAudit(epoch, Instant.EPOCH, 3, HUGE);

        assertThat(numbers("select 1 from audit")).hasSize(3);
    }

    @Test
    void aServerOfAnEarlierEpochPurgesNothing() {
        store(1, FINISHED, 1);
        open.store().recover();

        assertThatThrownBy(() -> purge.expire(
                        epoch, new HistoryLimits(Duration.ofSeconds(1), 1, 1, HUGE, 1), LATER, Records.HIDE_ALL))
                .hasMessageContaining("taken over");

        assertThat(history.app(id(1))).isPresent();
        assertThat(purge.expired()).isEmpty();
    }

    @Test
    void aForgottenNodeIsDeletedUnlessItHasReturned() {
        commit(List.of(Records.NODE, Records.node(Node.State.RUNNING)));
        assertThat(numbers("select 1 from nodes")).hasSize(1);
        commit(List.of(Records.NODE));
        assertThat(numbers("select 1 from nodes")).isEmpty();
    }

    @Test
    void byDefaultAnOutcomeIsStillThereAfterAThousandMoreHaveFinished() {
        storeEnded(1, 1002);
        HistorySettings defaults = new Binder().bindOrCreate("none", HistorySettings.class);

        purge.expire(epoch, defaults.limits(DiskBudget.unlimited()), START.plus(DAY), Records.HIDE_ALL);

        assertThat(history.app(id(1))).contains(ended(1));
    }

    @Test
    @Tag("full")
    @Tag("long")
    void aHundredThousandApplicationsAreListedInPagesByQueueNameAndTime() {
        storeEnded(1, 100_000);

        Page<Application> first = history.apps(AppFilter.ALL, null, 100);
        assertThat(first.items()).hasSize(100);
        assertThat(history.apps(AppFilter.ALL, first.next(), 100).items().get(0).id())
                .isEqualTo(id(99_900));
        Map.of(
                        new AppFilter(Set.of(), null, "rare", null, null, null, null), List.of(7),
                        new AppFilter(Set.of(), null, null, null, "job-12345", null, null), List.of(12_345),
                        new AppFilter(Set.of(), null, null, null, null, START.plusSeconds(99_999), null),
                                List.of(100_000, 99_999),
                        new AppFilter(Set.of(), null, "common", null, null, null, START.plusSeconds(3)), List.of(2, 1))
                .forEach((filter, found) -> assertThat(listed(filter)).isEqualTo(found));
    }

    private void storeEnded(int first, int last) {
        for (int from = first; from <= last; from += 5000) {
            commit(IntStream.rangeClosed(from, Math.min(last, from + 4999))
                    .mapToObj(PurgeContract::ended)
                    .toList());
        }
    }

    private void storeEnded(int app, String user, int containers, int specBytes) {
        AppSpec spec = AppSpec.builder()
                .tasks(TaskSpec.builder("main", Launch.of(Command.shell("echo " + "x".repeat(specBytes))))
                        .build())
                .build();
        List<Object> records = new ArrayList<>(
                List.of(submission(app, user, null, spec), app(app, FINISHED, user, "root.default", "job")));
        IntStream.rangeClosed(1, containers).forEach(n -> records.add(container(containerId(app, 1, 1, n), COMPLETED)));
        commit(records);
    }

    private void audit(int first, int last, String user, int bytes, boolean refused) {
        new JdbcTemplate(open.pool())
                .update(
                        "insert into audit (entry_number, at_ms, refusal_number, user_name, action, body)"
                                + " select n, 1, " + (refused ? "n" : "null") + ", ?, '', ?"
                                + " from generate_series(" + first + ", " + last + ") numbers (n)",
                        user,
                        "x".repeat(bytes));
    }

    private static ChargeRecord charge(int hour, String user, String... tags) {
        ChargeRecord.Account account = new ChargeRecord.Account("root.default", user, List.of(tags));
        return new ChargeRecord(hour * ChargeRecord.HOUR_MS, account, "vcores", BigDecimal.TEN);
    }

    private static AppRecord ended(int number) {
        return app(number, FINISHED, "ann", number == 7 ? "root.rare" : "root.common", "job-" + number);
    }

    private void store(int app, Application.State state, int containers) {
        List<Object> records = new ArrayList<>(List.of(
                submission(app, "tag"),
                app(app, state),
                Records.attempt(app, 1, Attempt.State.RUNNING),
                Records.ask(app, 1, "ask", 1),
                Records.task(app, 0, "main", 0, Task.State.SUCCEEDED),
                Records.event(app, 1, "submitted")));
        IntStream.rangeClosed(1, containers).forEach(n -> records.add(container(containerId(app, 1, 1, n), COMPLETED)));
        commit(records);
    }

    private void commit(List<?> records) {
        open.store().commit(epoch, changes(records));
    }

    private List<Integer> listed(AppFilter filter) {
        return history.apps(filter, null, 100).items().stream()
                .map(app -> app.id().number())
                .toList();
    }

    private static ContainerRecord failed(ContainerRecord record, int chars) {
        return new ContainerRecord(record.container().withDiagnostics("x".repeat(chars)), 0, false, true, false, null);
    }

    private List<Integer> containersOf(int app) {
        return history.containers(id(app), null, null, null, 1000).items().stream()
                .map(each -> (int) each.id().number())
                .toList();
    }

    private List<Integer> numbers(String query) {
        open.store().log().checkpoint();
        return new JdbcTemplate(open.pool()).queryForList(query, Integer.class);
    }
}
