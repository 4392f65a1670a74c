package dev.heddle.manager.master;

import static dev.heddle.manager.TestCluster.SLOT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Command;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Launch;
import dev.heddle.api.MasterSpec;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.TestNode;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class YarnMasterTest {
    private static final Launch YARN = Launch.of(Command.shell("lead")).withDialect(Launch.Dialect.YARN);

    private final TestCluster cluster = new TestCluster();
    private final TestNode node = cluster.node("n1", 4);

    @Test
    void aCommandThatNeverRegistersMayRunLongAndSucceedsOnceByExitingWithZero() {
        AppId id = run(YARN);
        cluster.advance(Duration.ofMinutes(11));
        cluster.restart();
        cluster.advance(Duration.ofMinutes(11));
        node.exitAll(0);

        assertThat(cluster.app(id).state()).isEqualTo(Application.State.FINISHED);
        assertThat(cluster.app(id).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
        assertThat(cluster.store.attempts).hasSize(1);
        cluster.assertNothingIsHeld();
    }

    @Test
    void aFailingCommandAndAMasterThatLeavesWithoutFinishingBothFail() {
        AppId id = run(YARN);
        node.exitAll(3);
        node.master();
        node.exitAll(0);

        assertThat(cluster.app(id).diagnostics())
                .isEqualTo("attempt 2 of 2 failed: its master exited with code 0 without calling finish");
    }

    @ParameterizedTest
    @ValueSource(strings = {"MAPREDUCE", "SPARK", "TEZ", "Apache Flink"})
    void aFrameworksMasterThatNeverRegistersFailsWhetherItExitsOrHangs(String type) {
        AppId id = cluster.run(AppSpec.builder().type(type).master(MasterSpec.of(YARN, SLOT)));
        node.exitAll(0);
        cluster.advance(Duration.ofMinutes(11));

        assertThat(cluster.app(id).finalStatus()).isEqualTo(FinalStatus.FAILED);
        assertThat(cluster.app(id).diagnostics()).startsWith("attempt 2 of 2 failed: its master did not register");
    }

    @Test
    void aNativeMasterStillHasToRegister() {
        AppId id = run(Launch.of(Command.shell("lead")));
        node.exitAll(0);
        node.heartbeat();
        node.exitAll(0);

        assertThat(cluster.app(id).finalStatus()).isEqualTo(FinalStatus.FAILED);
    }

    @Test
    void aMasterIsToldWhenItWasSubmitted() {
        AppId id = run(YARN);

        assertThat(node.running.values())
                .singleElement()
                .satisfies(launch -> assertThat(launch.env())
                        .containsEntry(
                                "APP_SUBMIT_TIME_ENV",
                                "" + cluster.app(id).submittedAt().toEpochMilli())
                        .containsEntry("APPLICATION_WEB_PROXY_BASE", "/proxy/" + id));
    }

    private AppId run(Launch launch) {
        return cluster.run(AppSpec.builder().master(MasterSpec.of(launch, SLOT)));
    }
}
