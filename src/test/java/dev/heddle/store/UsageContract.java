package dev.heddle.store;

import static dev.heddle.api.UsageQuery.Group.QUEUE;
import static dev.heddle.api.UsageQuery.Group.TAG;
import static dev.heddle.api.UsageQuery.Group.USER;
import static dev.heddle.store.Records.changes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.UsageQuery;
import dev.heddle.api.UsageReport;
import dev.heddle.manager.state.ChargeRecord;
import dev.heddle.store.database.Database;
import dev.heddle.store.retention.HistoryPurger;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.jdbc.core.JdbcTemplate;

/** What chargeback promises on every database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class UsageContract {
    private OpenStore open;
    private int epoch;

    /** The JDBC URL of an empty database. */
    abstract String url();

    @BeforeEach
    void empty() {
        open = open == null ? OpenStore.at(url()) : open;
        epoch = open.empty();
    }

    @AfterAll
    void close() {
        open.close();
    }

    @Test
    void chargesAddUpToTheLastDigit() {
        commit(charge(1, "root.a", "ada", "123456789012345678.000001"));
        commit(charge(1, "root.a", "ada", "0.1"), charge(2, "root.a", "bob", "0.2"));

        assertThat(rows(UsageQuery.of(null, null))).containsExactly("root.a null null 123456789012345678.300001");
    }

    @Test
    void anApplicationCountsUnderEachOfItsTagsAndOnceInTheTotal() {
        commit(
                charge(1, "root.a", "ada", "1", "x", "y"),
                charge(1, "root.a", "ada", "20", "x"),
                charge(1, "root.a", "bob", "300"));

        UsageQuery query = UsageQuery.of(null, null, TAG, USER);
        assertThat(rows(query)).containsExactly("null ada x 21", "null ada y 1", "null bob null 300");
        assertThat(report(query).total()).containsEntry("vcores", new BigDecimal(321));
    }

    @Test
    void spansThatTouchShareNoHour() {
        commit(charge(1, "root.a", "ada", "1"), charge(2, "root.a", "ada", "20"), charge(3, "root.a", "ada", "300"));
        Instant cut = hour(2).plusSeconds(90);

        assertThat(rows(UsageQuery.of(hour(2), cut))).containsExactly("root.a null null 20");
        assertThat(rows(UsageQuery.of(cut, hour(4)))).containsExactly("root.a null null 300");
        assertThat(report(UsageQuery.of(cut, null)).from()).isEqualTo(hour(3));
    }

    @Test
    void aQueueIncludesThoseBelowItAndNoNamesake() {
        commit(
                charge(1, "root.a_b.x", "ada", "1"),
                charge(1, "root.a_b.x", "bob", "2"),
                charge(1, "root.a_bc", "ada", "3"),
                charge(1, "root.a-b.x", "ada", "4"));

        assertThat(rows(new UsageQuery(null, null, List.of(QUEUE), "root.a_b", "ada")))
                .containsExactly("root.a_b.x null null 1");
    }

    @Test
    void aQueueMayBeNamedWithoutItsRootOrByItsOwnName() {
        commit(
                charge(1, "root.prod.etl", "ada", "1"),
                charge(1, "root.prod.ci", "ada", "20"),
                charge(1, "root.eng.ci", "ada", "300"),
                charge(1, "root.eng.prod", "ada", "4000"));

        assertThat(rows(inQueue("prod.etl"))).containsExactly("root.prod.etl null null 1");
        assertThat(rows(inQueue("etl"))).containsExactly("root.prod.etl null null 1");
        assertThat(rows(inQueue("prod"))).containsExactly("root.prod.ci null null 20", "root.prod.etl null null 1");
        assertThat(rows(inQueue("root"))).hasSize(4);
        assertThat(rows(inQueue("none"))).isEmpty();
        assertThatThrownBy(() -> rows(inQueue("ci"))).hasMessageContaining("root.eng.ci and root.prod.ci");
    }

    private static UsageQuery inQueue(String queue) {
        return new UsageQuery(null, null, List.of(QUEUE), queue, null);
    }

    @Test
    void theMostAndLongestTagsFit() {
        String[] tags = Stream.generate(() -> UUID.randomUUID().toString().repeat(7))
                .limit(64)
                .toArray(String[]::new);
        commit(charge(1, "root.a", "ada", "1", tags));

        assertThat(rows(UsageQuery.of(null, null, TAG))).hasSize(64);
    }

    @Test
    void aReportWritesNothingAndCountsEachChargeOnceAtEveryStepOfACheckpoint() {
        open.store().commit(epoch, changes(Records.event(1, 1, "a row to write"), charge(1, "root.a", "ada", "1")));
        assertThat(total()).isOne();
        assertThat(new JdbcTemplate(open.pool()).queryForList("select * from resource_usage"))
                .isEmpty();

        open.store().log().step();
        commit(charge(1, "root.a", "ada", "20"));
        do {
            assertThat(total()).isEqualTo(21);
        } while (open.store().log().step());
    }

    @Test
    void aReportCountsEachChargeOnceWhileCheckpointsAreWritten() {
        AtomicInteger committed = new AtomicInteger();
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            while (committed.get() < 50) {
                commit(charge(1, "root.a", "ada", "1"));
                committed.incrementAndGet();
                open.store().log().checkpoint();
            }
        });
        try {
            while (!writer.isDone()) {
                int before = committed.get();
                assertThat(total()).isBetween(before, committed.get() + 1);
            }
        } finally {
            writer.join();
        }
        assertThat(total()).isEqualTo(50);
    }

    @Test
    void usageWithDamagedTagsCountsAsUntagged() {
        commit(charge(1, "root.a", "ada", "1", "x"));
        open.store().log().checkpoint();
        open.execute("update resource_usage set tags = '['");

        assertThat(rows(UsageQuery.of(null, null, TAG))).containsExactly("null null null 1");
    }

    @Test
    void aDeposedServerChargesNothing() {
        open.store().recover();

        assertThatThrownBy(() -> commit(charge(1, "root.a", "ada", "1"))).hasMessageContaining("taken over");
        assertThat(rows(UsageQuery.of(null, null))).isEmpty();
    }

    @Test
    void retentionTakesOnlyHoursThatAreWhollyTooOld() {
        commit(charge(1, "root.a", "ada", "1"), charge(2, "root.a", "ada", "20"));

        open.store().log().checkpoint();
        new HistoryPurger(Database.open(open.pool()), open.store()).trimUsage(epoch, hour(3).minusMillis(1));

        assertThat(rows(UsageQuery.of(null, null))).containsExactly("root.a null null 20");
    }

    private void commit(ChargeRecord... charges) {
        open.store().commit(epoch, changes(List.of(charges)));
    }

    /** Having checked that it is the same from the log as from the tables. */
    private UsageReport report(UsageQuery query) {
        UsageReport before = open.history().usage(query, hour(10));
        open.store().log().checkpoint();
        assertThat(open.history().usage(query, hour(10))).isEqualTo(before);
        return before;
    }

    private int total() {
        return open.history()
                .usage(UsageQuery.of(null, null), hour(10))
                .total()
                .getOrDefault("vcores", BigDecimal.ZERO)
                .intValueExact();
    }

    private List<String> rows(UsageQuery query) {
        return report(query).items().stream()
                .map(row -> row.queue() + " " + row.user() + " " + row.tag() + " "
                        + row.resourceSeconds().get("vcores"))
                .toList();
    }

    private static Instant hour(int number) {
        return Instant.ofEpochMilli(number * ChargeRecord.HOUR_MS);
    }

    private static ChargeRecord charge(int hour, String queue, String user, String seconds, String... tags) {
        return new ChargeRecord(
                hour(hour).toEpochMilli(),
                new ChargeRecord.Account(queue, user, List.of(tags)),
                "vcores",
                new BigDecimal(seconds));
    }
}
