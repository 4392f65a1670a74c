package dev.heddle.manager.app;

import static dev.heddle.manager.TestCluster.ALICE;
import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static dev.heddle.manager.state.ChargeRecord.HOUR_MS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppId;
import dev.heddle.api.Resources;
import dev.heddle.dispatch.ManualClock;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.journal.PendingCharges;
import dev.heddle.manager.state.ChargeRecord;
import dev.heddle.queuefile.QueueFile;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class PendingChargesTest {
    @Test
    void aSpanIsSharedAmongItsHours() {
        PendingCharges charges = new PendingCharges();
        ChargeRecord.Account account = new ChargeRecord.Account("root.a", "ada", List.of());

        charges.add(account, new Resources(0, 500, Map.of()), HOUR_MS - 1, 2 * HOUR_MS + 4000);

        assertThat(vcoreSeconds(charges.records(), charge -> charge.hourMs() / HOUR_MS))
                .containsExactly(entry(0L, 0.0005), entry(1L, 1800.0), entry(2L, 2.0));
    }

    @Test
    void anOutageOfYearsIsChargedInFullWithFewRows() {
        PendingCharges charges = new PendingCharges();
        ChargeRecord.Account account = new ChargeRecord.Account("root.a", "ada", List.of());
        Duration outage = Duration.ofDays(3650);

        charges.add(account, new Resources(0, 1000, Map.of()), 5, 5 + outage.toMillis());

        assertThat(charges.records()).hasSizeBetween(160, 170).allMatch(charge -> charge.hourMs() % HOUR_MS == 0);
        assertThat(vcoreSeconds(charges.records(), ChargeRecord::resource)).containsValue((double) outage.toSeconds());
    }

    @Test
    void workThatNeverChangesIsChargedEachMinute() {
        TestCluster cluster = new TestCluster();
        cluster.node("n1", 2);
        cluster.run(job(tasks("a", 2)).tags(List.of("y", "x")));

        cluster.advance(Duration.ofSeconds(130));

        assertThat(vcoreSeconds(
                        cluster.store.charges, charge -> charge.account().tags().toString()))
                .containsExactly(entry("[x, y]", 240.0));
    }

    @Test
    void aWriteForAnotherReasonPutsOffTheNextCharge() {
        TestCluster cluster = new TestCluster();
        cluster.node("n1", 2);
        AppId id = cluster.run(job(tasks("a", 2)));
        cluster.advance(Duration.ofSeconds(40));
        cluster.call(cluster.rm.clients().change(ALICE, id, new AppChange(null, 1, null)));

        cluster.advance(Duration.ofSeconds(59));
        assertThat(vcoreSeconds(cluster.store.charges, ChargeRecord::resource)).containsValue(80.0);

        cluster.advance(Duration.ofSeconds(1));
        assertThat(vcoreSeconds(cluster.store.charges, ChargeRecord::resource)).containsValue(200.0);
    }

    @Test
    void aMovedApplicationLeavesItsPastWithTheQueueThatItWasIn() {
        TestCluster cluster = new TestCluster();
        cluster.node("n1", 2);
        QueueFile queues = QueueFile.parse("queues: [{name: dev}, {name: prod}]".getBytes(StandardCharsets.UTF_8));
        cluster.call(cluster.rm.admin().applyQueueFile(new Caller("root", List.of(), true), queues, false));
        AppId id = cluster.run(job(tasks("a", 2)).queue("dev"));
        cluster.advance(Duration.ofSeconds(5));

        cluster.call(cluster.rm.clients().change(ALICE, id, new AppChange("prod", null, null)));
        cluster.advance(Duration.ofSeconds(3));
        cluster.restart();
        cluster.advance(Duration.ofSeconds(4));
        cluster.kill(id);

        assertThat(vcoreSeconds(
                        cluster.store.charges, charge -> charge.account().queue()))
                .containsExactly(entry("root.dev", 10.0), entry("root.prod", 14.0));
    }

    @Property(tries = 20)
    void crashesNeitherLoseNorRepeatASecond(@ForAll long seed) {
        Random random = new Random(seed);
        TestCluster cluster = new TestCluster();
        cluster.node("n1", 3);
        AppId id = cluster.run(job(tasks("a", 3)));
        long startMs = cluster.clock.millis();

        for (int crash = 0; crash < 6; crash++) {
            cluster.advance(Duration.ofMillis(random.nextInt(70_000)));
            var unused = cluster.rm.clients().change(ALICE, id, new AppChange(null, crash, null));
            // The commit in flight reaches the store or does not, and the server never learns which.
            cluster.rm
                    .nextCommit()
                    .filter(commit -> random.nextBoolean())
                    .ifPresent(commit -> cluster.store.commit(cluster.store.epoch, commit.changes()));
            cluster.clock.advanceTo(cluster.clock.millis() + random.nextInt(2 * (int) HOUR_MS));
            cluster.restart();
            cluster.heartbeats();
        }
        cluster.kill(id);

        assertThat(vcoreSeconds(
                        cluster.store.charges, charge -> charge.account().user()))
                .containsExactly(entry("alice", 3 * (cluster.clock.millis() - startMs) / 1000.0));
    }

    @Test
    void aServerWhoseClockIsBehindDoesNotChargeTheSameTimeAgain() {
        ManualClock clock = new ManualClock(1000);
        ResourceMeter meter = new ResourceMeter(new ChargeRecord.Account("root.a", "ada", List.of()), clock, false);
        meter.take(TestCluster.SLOT, clock.millis());
        meter.resume(Map.of(), 5000);
        PendingCharges commit = new PendingCharges();

        clock.advanceTo(2000);
        meter.read();
        assertThat(meter.settle(commit)).isEqualTo(5000);
        clock.advanceTo(6000);
        meter.read();
        meter.settle(commit);

        assertThat(vcoreSeconds(commit.records(), ChargeRecord::hourMs)).containsExactly(entry(0L, 1.0));
    }

    @Test
    void aContainerIsChargedFromItsGrantToItsEndHoweverLateTheMeterHearsOfThem() {
        ManualClock clock = new ManualClock(1000);
        ResourceMeter meter = new ResourceMeter(new ChargeRecord.Account("root.a", "ada", List.of()), clock, false);
        PendingCharges commit = new PendingCharges();

        clock.advanceTo(2005);
        meter.take(TestCluster.SLOT, 2000);
        meter.read();
        meter.take(TestCluster.SLOT, 2002);
        clock.advanceTo(2105);
        meter.giveBack(TestCluster.SLOT, 2100);
        meter.giveBack(TestCluster.SLOT, 2102);
        meter.settle(commit);

        assertThat(meter.read()).containsEntry(Resources.VCORES, 0.2);
        assertThat(vcoreSeconds(commit.records(), ChargeRecord::hourMs)).containsExactly(entry(0L, 0.2));
    }

    private static <K> Map<K, Double> vcoreSeconds(List<ChargeRecord> charges, Function<ChargeRecord, K> key) {
        Map<K, BigDecimal> exact = new TreeMap<>();
        charges.stream()
                .filter(charge -> charge.resource().equals(Resources.VCORES))
                .forEach(charge -> exact.merge(key.apply(charge), charge.seconds(), BigDecimal::add));
        Map<K, Double> sums = new TreeMap<>();
        exact.forEach((name, sum) -> sums.put(name, sum.doubleValue()));
        return sums;
    }
}
