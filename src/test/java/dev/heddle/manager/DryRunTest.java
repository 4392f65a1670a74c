package dev.heddle.manager;

import static dev.heddle.api.Forecast.Cause.ANYWAY;
import static dev.heddle.api.Forecast.Cause.FILE;
import static dev.heddle.api.Forecast.Cause.PREVENTED;
import static dev.heddle.manager.BusyScene.apply;
import static dev.heddle.manager.BusyScene.dryRun;
import static dev.heddle.manager.TestCluster.SLOT;
import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static dev.heddle.manager.TestCluster.withMaster;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AppId;
import dev.heddle.api.Ask;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.Forecast;
import dev.heddle.api.Forecast.AppStart;
import dev.heddle.api.Forecast.CauseCounts;
import dev.heddle.api.Forecast.PreemptedContainer;
import dev.heddle.api.Forecast.QueueChange;
import dev.heddle.api.Forecast.StrandedApp;
import dev.heddle.api.NodeChange;
import dev.heddle.api.Placement;
import dev.heddle.api.Preference;
import dev.heddle.api.Resources;
import dev.heddle.manager.forecast.DryRun;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class DryRunTest {
    private static final String EVEN = "queues: [prod, default]";
    private static final String GUARANTEED =
            "queues: [{name: prod, min: 50%, preemption: {belowMinFor: 30s}}, default]";

    private final TestCluster cluster = new TestCluster();

    @Test
    void aGuaranteeTakesRoomBackAfterItsDelayAndTheGrace() {
        AppId urgent = starve(EVEN, 4);

        Forecast forecast = dryRun(cluster, GUARANTEED);

        assertThat(forecast.complete()).isTrue();
        assertThat(forecast.settlesAfter()).isEqualTo(ofSeconds(45));
        assertThat(forecast.starts())
                .containsExactly(new AppStart(FILE, urgent, "urgent", "alice", "root.prod", 0, 2, 0, ofSeconds(45)));
        assertThat(forecast.preemptions())
                .extracting(PreemptedContainer::cause, PreemptedContainer::work)
                .containsExactly(tuple(FILE, "greedy[2]"), tuple(FILE, "greedy[3]"));
        QueueChange greedy = forecast.queues().get(2);
        assertThat(greedy.before().used()).isEqualTo(SLOT.times(4));
        assertThat(greedy.anyway().used()).isEqualTo(SLOT.times(4));
        assertThat(greedy.after().used()).isEqualTo(SLOT.times(2));
    }

    @Test
    void preemptionThatIsUnderWayHappensAnywayAndOnItsOwnClock() {
        starve(GUARANTEED, 4);
        cluster.advance(ofSeconds(20));
        assertThat(dryRun(cluster, GUARANTEED).settlesAfter()).isEqualTo(ofSeconds(25));
        cluster.advance(ofSeconds(20));

        assertThat(dryRun(cluster, GUARANTEED).preemptions())
                .extracting(PreemptedContainer::cause, PreemptedContainer::after)
                .containsExactly(tuple(ANYWAY, ofSeconds(5)), tuple(ANYWAY, ofSeconds(5)));
        Forecast calledOff = dryRun(cluster, EVEN);
        assertThat(calledOff.preemptionCounts()).isEqualTo(new CauseCounts(0, 2, 0));
        assertThat(calledOff.starts()).extracting(AppStart::cause).containsExactly(PREVENTED);
    }

    @Test
    void aTaskThatIsStoppingGivesUpItsRoomWhateverTheFile() {
        starve(GUARANTEED, 4);
        cluster.nodes.get(0).obeysStops = false;
        cluster.advance(ofSeconds(46));

        assertThat(dryRun(cluster, EVEN).preemptionCounts()).isEqualTo(new CauseCounts(0, 0, 2));
    }

    @Test
    void aPreemptedMasterIsNamed() {
        apply(cluster, EVEN);
        cluster.node("n1", 1);
        cluster.run(withMaster());
        cluster.run(job(tasks("urgent", 1)).queue("prod"));

        assertThat(dryRun(cluster, GUARANTEED.replace("50%", "100%")).preemptions())
                .extracting(PreemptedContainer::work)
                .containsExactly("master");
    }

    @Test
    void strandedAreThoseThatNoWaitingWouldHelp() {
        apply(
                cluster,
                "queues: [default, small, old, {name: shut, maxRunningApps: 1}, {name: tiny, max: {vcores: 1}}]");
        cluster.node("n1", 2);
        AppId homeless = cluster.run(job(tasks("a", 1)).queue("old"));
        cluster.run(job(tasks("b", 2)).queue("shut"));
        AppId barred = cluster.run(job(tasks("c", 1)).queue("shut"));
        AppId large = cluster.run(job(tasks("d", 1).resources(SLOT.times(2))).queue("small"));
        AppId freed = cluster.run(job(tasks("e", 1).resources(SLOT.times(2))).queue("tiny"));
        AppId huge = cluster.run(job(tasks("f", 1).resources(SLOT.times(3))));

        Forecast forecast =
                dryRun(cluster, "queues: [default, {name: small, max: 50%}, {name: shut, maxRunningApps: 0}, tiny]");

        assertThat(forecast.stranded())
                .extracting(
                        StrandedApp::cause,
                        StrandedApp::appId,
                        app -> app.reason().code())
                .containsExactly(
                        tuple(FILE, homeless, "QUEUE_REMOVED"),
                        tuple(FILE, barred, "MAX_RUNNING_APPS"),
                        tuple(FILE, large, "TOO_LARGE"),
                        tuple(PREVENTED, freed, "TOO_LARGE"),
                        tuple(ANYWAY, huge, "TOO_LARGE"));
    }

    @Test
    void aLongListIsCutAndStillCounted() {
        starve(EVEN, 500);

        Forecast forecast = dryRun(cluster, GUARANTEED);

        assertThat(forecast.preemptions()).hasSize(200);
        assertThat(forecast.preemptionCounts()).isEqualTo(new CauseCounts(250, 0, 0));
    }

    @Test
    void aForecastThatRunsOutOfTimeSaysSo() {
        starve(EVEN, 4);
        ClusterImage image = cluster.call(cluster.rm.views().image());
        AtomicLong realMs = new AtomicLong();

        Forecast hurried =
                DryRun.forecast(image, BusyScene.file(GUARANTEED), realMs::incrementAndGet, Duration.ofMillis(4));

        assertThat(hurried.complete()).isFalse();
        assertThat(dryRun(cluster, GUARANTEED.replace("30s", "2d")).complete()).isFalse();
    }

    @Test
    void anImageDoesNotFollowTheCluster() {
        AppId urgent = starve(EVEN, 4);
        Forecast then = dryRun(cluster, GUARANTEED);
        ClusterImage image = cluster.call(cluster.rm.views().image());

        cluster.kill(urgent);
        cluster.nodes.get(0).exitAll(0);

        assertThat(DryRun.forecast(image, BusyScene.file(GUARANTEED), () -> 0, ofSeconds(1)))
                .isEqualTo(then);
    }

    @Test
    void tasksThatAreOverDoNotRunAgainInTheCopy() {
        cluster.node("n1", 2);
        cluster.run(job(tasks("first", 2), tasks("second", 5).after("first")));
        cluster.nodes.get(0).exitAll(0);
        cluster.nodes.get(0).exitAll(0);

        Forecast forecast = dryRun(cluster, EVEN);

        assertThat(forecast.queues().get(0).before().pending()).isEqualTo(SLOT);
        assertThat(forecast.starts()).isEmpty();
    }

    @Test
    void theCopyHasNoEffectOnTheCluster() {
        starve(EVEN, 4);
        cluster.nudged.clear();
        int commits = cluster.store.commits;

        assertThat(dryRun(cluster, GUARANTEED).preemptions()).hasSize(2);

        cluster.commit();
        assertThat(cluster.nudged).isEmpty();
        assertThat(cluster.store.commits).isEqualTo(commits);
    }

    @Test
    void aClusterThatIsTooLargeToCopyIsRefused() {
        TestCluster small = new TestCluster(1 << 20);
        small.node("n1", 500);
        small.run(job(tasks("many", 500)));

        assertThatThrownBy(() -> dryRun(small, EVEN)).hasMessageContaining("give the server a larger heap");
    }

    @Test
    void aCopyThatOutgrowsItsMemoryStops() {
        TestCluster small = new TestCluster(1 << 20);
        apply(small, "queues: [{name: default, max: {vcores: 1}}]");
        small.node("n1", 5000);
        small.run(job(tasks("many", 5000)));

        Forecast forecast = dryRun(small, EVEN);

        assertThat(forecast.complete()).isFalse();
        assertThat(forecast.starts().get(0).gains()).isBetween(400, 4000);
        assertThat(dryRun(small, "queues: [{name: default, max: {vcores: 300}}]")
                        .complete())
                .isTrue();
    }

    @Test
    void aWaitForLocalityGoesOnFromWhereItIs() {
        String file = "{queues: [default], cluster: {localityWait: 20s, localityWaitRounds: 100}}";
        apply(cluster, file);
        cluster.node("n1", 1);
        cluster.run(job(tasks("first", 1)));
        cluster.node("n2", 1);
        cluster.run(job(tasks("near", 1).placement(Placement.ANYWHERE.preferring(Preference.onHost("n1")))));
        cluster.advance(ofSeconds(15));

        assertThat(dryRun(cluster, file).starts()).extracting(AppStart::after).containsExactly(ofSeconds(5));
    }

    @Test
    void aMastersPreferencesKeepTheirCounts() {
        cluster.node("n1", 8);
        Placement onceEach = Placement.ANYWHERE.onlyOn(
                Preference.onHost("n1").times(1), Preference.onHost("n2").times(1));
        Placement oneAtATime = Placement.ANYWHERE.onlyOn(Preference.onHost("n1").times(1));
        AllocateReply reply = cluster.unmanagedMaster()
                .allocate(
                        Ask.of("a", 2, SLOT).withPlacement(onceEach),
                        Ask.of("b", 2, SLOT).withPlacement(oneAtATime));
        assertThat(reply.allocated()).hasSize(2);

        assertThat(dryRun(cluster, EVEN).starts()).isEmpty();
    }

    @Test
    void aReservationThatWasGivenUpIsRemembered() {
        String file = "queues: [{name: default, policy: fifo, maxRunningApps: %d}]";
        apply(cluster, file.formatted(3));
        TestNode node = cluster.node("n1", 3);
        AppId endless = cluster.run(job(tasks("endless", 1)));
        cluster.run(job(tasks("large", 1).resources(SLOT.times(3))));
        cluster.run(job(tasks("overtakes", 1)));
        cluster.advance(ofSeconds(61));
        apply(cluster, file.formatted(2));
        cluster.run(job(tasks("next", 1)));
        assertThat(dryRun(cluster, file.formatted(9)).starts())
                .as("no reservation waits for the same container again")
                .extracting(AppStart::after)
                .containsExactly(Duration.ZERO);

        node.exit(cluster.containers(endless).get(0).id(), 0);

        assertThat(dryRun(cluster, file.formatted(9)).starts())
                .as("the next reservation waits four times as long")
                .extracting(AppStart::after)
                .containsExactly(Duration.ofMinutes(4));
    }

    @Test
    void aTimeoutActsWithAndWithoutTheFile() {
        apply(cluster, EVEN);
        cluster.node("n1", 2);
        cluster.run(job(tasks("greedy", 2).timeout(ofSeconds(10))));
        cluster.run(job(tasks("urgent", 1)).queue("prod"));

        Forecast forecast = dryRun(cluster, GUARANTEED);

        assertThat(forecast.preemptions()).isEmpty();
        assertThat(forecast.starts())
                .extracting(AppStart::cause, AppStart::after)
                .containsExactly(tuple(ANYWAY, ofSeconds(10)));
    }

    @Test
    void aGangIsBackfilledInTheCopyIfItEndsBeforeTheReservationIsNeeded() {
        apply(cluster, "queues: [{name: prod, max: {vcores: 1}, min: {vcores: 1}}, default]");
        cluster.node("n1", 4);
        Placement gang = Placement.ANYWHERE.asGang();
        cluster.run(job(tasks("runs", 2).timeout(Duration.ofMinutes(5))));
        cluster.run(job(tasks("wide", 4).placement(gang)));
        AppId brief = cluster.run(
                job(tasks("brief", 2).placement(gang).timeout(ofSeconds(60))).queue("prod"));

        Forecast forecast = dryRun(cluster, "policy: fifo\nqueues: [default, prod]");

        assertThat(forecast.starts())
                .filteredOn(start -> start.appId().equals(brief))
                .extracting(AppStart::cause, AppStart::after)
                .containsExactly(tuple(FILE, ofSeconds(0)));
    }

    @Test
    void aDrainsDeadlineActsWithAndWithoutTheFile() {
        apply(cluster, EVEN);
        TestNode drained = cluster.node("n1", 3);
        cluster.run(job(tasks("old", 3)));
        cluster.node("n2", 4);
        cluster.run(job(tasks("greedy", 4)));
        cluster.run(job(tasks("urgent", 2)).queue("prod"));
        cluster.call(cluster.rm.nodeAdmin().drain(BusyScene.ADMIN, drained.id, new DrainRequest(ofSeconds(10), null)));

        QueueChange root = dryRun(cluster, GUARANTEED).queues().get(0);

        assertThat(root.before().used()).isEqualTo(SLOT.times(7));
        assertThat(root.after().used()).isEqualTo(SLOT.times(4));
        assertThat(root.anyway().used()).isEqualTo(SLOT.times(4));
    }

    @Test
    void aRetryStaysOffTheNodeWhereItFailedInTheCopy() {
        apply(cluster, "queues: [{name: prod, max: {vcores: 0}}, default]");
        cluster.node("full", 1);
        cluster.run(job(tasks("other", 1)));
        TestNode failed = cluster.node("n2", 1);
        cluster.run(job(tasks("retry", 1).retries(1)));
        failed.exitAll(1);
        AppId later = cluster.run(job(tasks("later", 1)).queue("prod"));

        assertThat(dryRun(cluster, "policy: fifo\nqueues: [default, prod]").starts())
                .extracting(AppStart::appId)
                .containsExactly(later);
    }

    @Test
    void aSuspendedNodeAndAWithdrawnGpuAreNotGrantedInTheCopy() {
        apply(cluster, "queues: [{name: prod, max: {vcores: 0}}, default]");
        TestNode bad = cluster.node("bad", 4);
        TestNode good = cluster.gpuNode("good", 4);
        cluster.run(job(tasks("a", 6).retries(1)));
        bad.exitAll(1);
        while (!good.running.isEmpty()) {
            good.exitAll(0);
        }
        assertThat(bad.view().diagnostics()).contains("suspended");
        cluster.call(cluster.rm
                .nodeAdmin()
                .override(
                        BusyScene.ADMIN,
                        good.id,
                        new NodeChange(null, Map.of(), List.of(), false, List.of("0"), List.of())));
        cluster.run(job(tasks("gpu", 4).resources(SLOT.with(Resources.GPU, 1))).queue("prod"));

        assertThat(dryRun(cluster, EVEN).starts()).extracting(AppStart::gains).containsExactly(3);

        cluster.run(job(tasks("plain", 100)).queue("prod"));
        assertThat(dryRun(cluster, EVEN).queues().get(0).after().used().vcores())
                .isEqualTo(good.view().resources().vcores());
    }

    /** Fills a node from the default queue, and gives an application in prod that waits for half of it. */
    private AppId starve(String file, int slots) {
        apply(cluster, file);
        cluster.node("n1", slots);
        cluster.run(job(tasks("greedy", slots)));
        return cluster.run(job(tasks("urgent", slots / 2)).queue("prod"));
    }
}
