package dev.heddle.manager.app;

import static dev.heddle.manager.TestCluster.ALICE;
import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppDependency;
import dev.heddle.api.AppDependency.On;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Reason;
import dev.heddle.json.Documents;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.TestNode;
import dev.heddle.manager.access.Caller;
import dev.heddle.queuefile.QueueFile;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AppDependenciesTest {
    private final TestCluster cluster = new TestCluster();
    private final TestNode node = cluster.node("n1", 4);

    private static AppSpec.Builder after(AppId id, On on) {
        return job(tasks("next", 1)).afterApps(List.of(new AppDependency(id, on)));
    }

    private AppId reserve() {
        return cluster.call(cluster.rm.submissions().newId(ALICE)).id();
    }

    @ParameterizedTest
    @CsvSource({"SUCCESS,0,true", "SUCCESS,1,false", "FAILURE,0,false", "FAILURE,1,true", "END,0,true", "END,1,true"})
    void anEndStartsOrFailsThoseSubmittedBeforeItJustAfterItAndLongAfterIt(On on, int code, boolean starts) {
        AppId first = cluster.run(job(tasks("first", 1)));
        List<AppId> waiters = new ArrayList<>(List.of(cluster.run(after(first, on))));
        cluster.restart();
        node.register();
        assertThat(cluster.why(waiters.get(0))).extracting(Reason::code).containsExactly("AFTER_APP");
        assertThat(node.runningTasks()).containsExactly("first[0]");

        node.exitAll(code);
        waiters.add(cluster.run(after(first, on)));
        cluster.advance(Duration.ofMinutes(2));
        waiters.add(cluster.run(after(first, on)));

        assertThat(node.runningTasks()).hasSize(starts ? 3 : 0);
        assertThat(waiters)
                .allMatch(id -> starts || cluster.app(id).diagnostics().contains(first + " has "));
        assertThat(waiters)
                .allMatch(id ->
                        cluster.app(id).state() == (starts ? Application.State.RUNNING : Application.State.FAILED));
    }

    @Test
    void aFailurePassesDownALongChain() {
        AppId first = cluster.run(job(tasks("first", 1)));
        AppId last = first;
        for (int i = 0; i < 300; i++) {
            last = cluster.submit(after(last, On.SUCCESS)).id();
        }

        cluster.kill(first);

        assertThat(cluster.why(last)).extracting(Reason::code).containsExactly("AFTER_APP_FAILED");
        cluster.heartbeats();
        cluster.assertNothingIsHeld();
    }

    @Test
    void aMasterWaitsToo() {
        AppId first = cluster.run(job(tasks("first", 1)));
        AppId second = cluster.run(TestCluster.withMaster().afterApps(List.of(new AppDependency(first, null))));
        assertThat(cluster.app(second).containers()).isZero();

        node.exitAll(0);

        assertThat(cluster.app(second).containers()).isOne();
    }

    @Test
    void aCycleThroughReservedIdsIsRefusedAndNamed() {
        AppId a = reserve();
        AppId b = cluster.submit(after(a, On.END)).id();
        AppId c = cluster.submit(after(b, On.END)).id();

        assertThatThrownBy(() -> cluster.submit(after(c, On.END).id(a)))
                .hasMessageContaining("cycle: " + a + " after " + c + " after " + b + " after " + a + ";");
        assertThatThrownBy(() -> cluster.submit(after(a, On.END).id(a))).hasMessageContaining(a + " after " + a + ";");
        assertThatThrownBy(() -> cluster.submit(after(new AppId(a.cluster(), 99), On.END)))
                .hasMessageContaining("no application has that id");
    }

    @Test
    void anIdThatIsNeverSubmittedEndsTheWait() {
        AppId late = reserve();
        AppId patient = cluster.submit(after(late, On.END)).id();
        AppId forsaken = cluster.submit(after(reserve(), On.END)).id();
        cluster.submit(
                job(tasks("huge", 1).resources(TestCluster.SLOT.times(9))).id(late));
        cluster.restart();

        cluster.leap(AppDependencies.UNSUBMITTED_WAIT);

        assertThat(cluster.app(forsaken).diagnostics()).endsWith("that was not submitted within 1h");
        assertThat(cluster.app(patient).state()).isEqualTo(Application.State.ACCEPTED);
    }

    @Test
    void thePendingTimeoutCountsFromTheEndOfTheWait() {
        AppId first = cluster.run(job(tasks("first", 1)));
        AppId second = cluster.run(after(first, On.END)
                .tasks(tasks("huge", 1).resources(TestCluster.SLOT.times(9)).build())
                .pendingTimeout(Duration.ofSeconds(20)));
        cluster.advance(Duration.ofSeconds(40));
        node.exitAll(0);
        cluster.advance(Duration.ofSeconds(10));
        cluster.restart();

        cluster.leap(Duration.ofSeconds(9));
        assertThat(cluster.app(second).state()).isEqualTo(Application.State.ACCEPTED);
        cluster.leap(Duration.ofSeconds(1));
        assertThat(cluster.why(second)).extracting(Reason::code).containsExactly("PENDING_TIMEOUT");
    }

    @Test
    void oneThatWaitsOrIsHeldLeavesItsPlaceAmongTheRunningApplicationsToOthers() {
        QueueFile file =
                QueueFile.parse("queues: [{name: default, maxRunningApps: 1}]".getBytes(StandardCharsets.UTF_8));
        cluster.call(cluster.rm.admin().applyQueueFile(new Caller("root", List.of(), true), file, false));
        AppId held = cluster.run(job(tasks("huge", 1).resources(TestCluster.SLOT.times(9))));
        cluster.call(cluster.rm.clients().change(ALICE, held, AppChange.ofHold(true)));
        AppId first = reserve();
        cluster.run(after(first, On.SUCCESS).priority(5));

        cluster.run(job(tasks("first", 1)).id(first));

        assertThat(node.runningTasks()).containsExactly("first[0]");
        node.exitAll(0);
        assertThat(node.runningTasks()).containsExactly("next[0]");
    }

    @Test
    void aSpecInYamlMayUseOnAsAKey() {
        String yaml = "afterApps: [{id: application_1_0002, on: failure}]\ntasks: [{command: x}]";

        assertThat(Documents.read(yaml.getBytes(StandardCharsets.UTF_8), AppSpec.class)
                        .afterApps())
                .containsExactly(new AppDependency(new AppId(1, 2), On.FAILURE));
    }
}
