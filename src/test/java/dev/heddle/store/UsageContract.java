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
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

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
    void theMostAndLongestTagsFit() {
        String[] tags = Stream.generate(() -> UUID.randomUUID().toString().repeat(7))
                .limit(64)
                .toArray(String[]::new);
        commit(charge(1, "root.a", "ada", "1", tags));

        assertThat(rows(UsageQuery.of(null, null, TAG))).hasSize(64);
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

    private UsageReport report(UsageQuery query) {
        return open.history().usage(query, hour(10));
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
