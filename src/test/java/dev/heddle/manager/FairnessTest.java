package dev.heddle.manager;

import static dev.heddle.manager.TestCluster.ALICE;
import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.app.Submission;
import dev.heddle.manager.state.SettingRecord;
import dev.heddle.queuefile.QueueFile;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Past use across restarts, and the priorities and timeouts that a queue gives its applications. */
class FairnessTest {
    private static final Caller ADMIN = new Caller("root", List.of(), true);
    private static final Caller BOB = new Caller("bob", List.of("ops"), false);
    private static final String CAPACITY = """
            root.queues=a,b,c
            root.a.capacity=50
            root.b.capacity=25
            root.c.capacity=25
            root.maximum-application-lifetime=3600
            root.default-application-lifetime=600
            root.b.maximum-application-lifetime=60
            root.c.maximum-application-lifetime=0
            root.a.default-application-priority=2
            root.b.acl_application_max_priority=[user=alice max_priority=3][group=ops max_priority=7 default_priority=6]
            root.a.user-limit-factor=0.5
            root.user-settings.bob.weight=2
            yarn.cluster.max-application-priority=10
            """.lines()
            .map(line -> (line.startsWith("yarn.") ? line : "yarn.scheduler.capacity." + line).split("=", 2))
            .map(pair -> "<property><name>%s</name><value>%s</value></property>".formatted(pair[0], pair[1]))
            .collect(Collectors.joining("\n", "<configuration>", "</configuration>"));

    private final TestCluster cluster = new TestCluster();

    @Test
    void pastUseSurvivesARestartAndDecaysMeanwhile() {
        apply("{queues: [default], fairness: {userHalfLife: 20s}}");
        TestNode node = cluster.node("n1", 8);
        cluster.run(job(tasks("a", 8)));
        cluster.advance(Duration.ofSeconds(20));
        node.exitAll(0);
        cluster.advance(Duration.ofSeconds(2));

        cluster.restart();
        cluster.advance(Duration.ofSeconds(18));

        assertThat(pastShare()).isCloseTo(0.25, within(0.001));
    }

    @Test
    void aContainerThatRunsThroughRestartsIsCountedOnce() {
        apply("{queues: [default], fairness: {userHalfLife: 40s}}");
        cluster.node("n1", 8);
        cluster.run(job(tasks("a", 8)));
        for (int restarts = 0; restarts < 4; restarts++) {
            cluster.advance(Duration.ofSeconds(3));
            cluster.clock.advanceTo(cluster.clock.millis() + 7000);
            cluster.restart();
        }
        cluster.heartbeats();

        assertThat(pastShare()).isCloseTo(0.5, within(0.001));
    }

    @Test
    void forgottenUseLeavesTheStore() {
        apply("{queues: [default], fairness: {userHalfLife: 1s}}");
        TestNode node = cluster.node("n1", 1);
        cluster.run(job(tasks("a", 1)));
        cluster.advance(Duration.ofSeconds(3));
        node.exitAll(0);
        assertThat(storedUse()).contains(" vcores ");

        cluster.advance(Duration.ofSeconds(70));

        assertThat(storedUse()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"YQ== 1 1", "YQ==/dQ== 1 0", "YQ==/dQ== 1 1 vcores NaN", "YQ==/dQ== 1 1 vcores"})
    void aDamagedEntryIsFoundBeforeRecovery(String entry) {
        assertThatThrownBy(() -> SettingFormats.check(new SettingRecord("pastUse.3", entry)))
                .isInstanceOf(RuntimeException.class);
    }

    @ParameterizedTest
    @CsvSource({
        "a, 0,  ,      2,  PT10M",
        "a, 99, PT2H,  10, PT1H",
        "a, -1, PT30M, -1, PT30M",
        "b, 0,  ,      6,  PT1M",
        "c, 0,  ,      0,  ",
        "c, 0,  PT9H,  0,  PT9H"
    })
    void aCapacityFileGivesDefaultsAndMaxima(String queue, int asked, Duration timeout, int priority, Duration given) {
        apply(CAPACITY);

        AppId id = submit(BOB, job(tasks("t", 1)).queue(queue).priority(asked).timeout(timeout))
                .id();
        cluster.restart();

        assertThat(cluster.app(id))
                .extracting(Application::priority, Application::timeout)
                .containsExactly(priority, given);
    }

    @Test
    void aCapacityFilesWeightsAndListOfPrioritiesAct() {
        apply(CAPACITY);
        TestNode node = cluster.node("n1", 8);
        submit(ALICE, job(tasks("alice", 8)).queue("a"));
        submit(BOB, job(tasks("bob", 8)).queue("a"));
        cluster.heartbeats();

        assertThat(node.runningTasks())
                .hasSize(6)
                .filteredOn(task -> task.startsWith("bob"))
                .hasSize(4);
        assertThatThrownBy(() -> submit(ALICE, job(tasks("t", 1)).queue("b").priority(4)))
                .hasMessageContaining("gives alice at most 3");
        assertThatThrownBy(() -> submit(
                        new Caller("eve", List.of(), false), job(tasks("t", 1)).queue("b")))
                .hasMessageContaining("eve is not in priority.allowed of root.b");
    }

    @Test
    void aDefaultPriorityIsLoweredToWhatTheCallerIsAllowed() {
        apply("""
                queues: [default]
                priority: {default: 5, allowed: [{users: "@ops", max: 10}, {users: "*", max: 0}]}
                """);

        assertThat(submit(BOB, job(tasks("t", 1))).priority()).isEqualTo(5);
        assertThat(submit(ADMIN, job(tasks("t", 1))).priority()).isEqualTo(5);
        assertThat(submit(ALICE, job(tasks("t", 1))).priority()).isZero();
        assertThatThrownBy(() -> submit(ALICE, job(tasks("t", 1)).priority(5)))
                .hasMessageContaining("gives alice at most 0");
    }

    @Test
    void neitherAChangeNorAMoveGetsRoundTheMaxima() {
        apply("queues: [default, {name: short, priority: {max: 3}, timeout: {max: 10s}}]");
        AppId moved = cluster.run(job(tasks("t", 1)).priority(9));
        AppId old = cluster.run(job(tasks("t", 1)));

        assertThat(List.of(
                        change(moved, new AppChange("short", null, null)),
                        change(moved, new AppChange(null, 8, Duration.ofDays(1)))))
                .allMatch(app -> app.priority() == 3 && Duration.ofSeconds(10).equals(app.timeout()));
        cluster.advance(Duration.ofSeconds(10));

        assertThat(cluster.app(moved).diagnostics()).contains("timeout of 10s");
        assertThatThrownBy(() -> change(old, new AppChange("short", 1, null)))
                .hasMessageContaining("older than the timeout.max");
        assertThat(cluster.app(old))
                .extracting(Application::queue, Application::priority)
                .containsExactly("root.default", 0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            priority: {acrossUsers: true}      | needs a max
            priority: {max: 1.5}               | a whole number
            priority: {allowed: [{max: 1}]}    | both users and max
            fairness: {userWeights: {bob: -1}} | from 0 to 10000
            fairness: {halfLife: 1h}           | halfLife
            timeout: 1h                        | a mapping like
            """)
    void aBadSettingIsRefusedWithItsLine(String setting, String cause) {
        assertThatThrownBy(() -> apply("queues: [default]\n" + setting)).hasMessageContainingAll("line 2", cause);
    }

    private double pastShare() {
        return cluster.call(cluster.rm.views().standings()).get().get(0).pastShare();
    }

    private String storedUse() {
        return cluster.store.settings.values().stream()
                .filter(setting -> setting.name().startsWith(StoredUsage.TABLE))
                .map(SettingRecord::value)
                .collect(Collectors.joining());
    }

    private Application submit(Caller caller, AppSpec.Builder spec) {
        return cluster.call(
                cluster.rm.submissions().submit(Submission.of(caller, spec.build(), "", cluster.clock.millis())));
    }

    private Application change(AppId id, AppChange change) {
        return cluster.call(cluster.rm.clients().change(ALICE, id, change)).orElseThrow();
    }

    private void apply(String file) {
        cluster.call(cluster.rm
                .admin()
                .applyQueueFile(ADMIN, QueueFile.parse(file.getBytes(StandardCharsets.UTF_8)), false));
    }
}
