package dev.heddle.server.yarnrest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Locality;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnVcores;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class AppJsonTest {
    @ParameterizedTest
    @CsvSource({
        ", , 0",
        "EXITED, 0, 0",
        "EXITED, 42, 42",
        "OUT_OF_DISK, 137, 137",
        "NODE_LOST, , -100",
        "NODE_LOST, -101, -101",
        "PREEMPTED, 143, -102",
        "OUT_OF_MEMORY, 137, -104",
        "RELEASED, 143, -105",
        "TIMEOUT, 143, -106",
        "KILLED, 143, -107",
        "LOCALIZATION_FAILED, , -1000"
    })
    void aContainerHasYarnsExitStatus(ExitReason reason, Integer code, int status) {
        assertThat(exitStatus(reason, code)).isEqualTo(status);
    }

    @ParameterizedTest
    @EnumSource(names = "EXITED", mode = EnumSource.Mode.EXCLUDE)
    void noOtherEndThanAnExitWithZeroReadsAsASuccess(ExitReason reason) {
        assertThat(exitStatus(reason, null)).isNotZero();
        assertThat(exitStatus(reason, 0)).isNotZero();
    }

    private static int exitStatus(ExitReason reason, Integer code) {
        Container container = new Container(
                ContainerId.parse("container_e01_1700_0007_01_000002"),
                reason == null ? Container.State.RUNNING : Container.State.COMPLETED,
                new NodeId("n1", 8042),
                Resources.of(512, 1),
                "ask",
                Locality.OFF_SWITCH,
                false,
                null,
                null,
                null,
                code,
                reason,
                "",
                null,
                Instant.EPOCH,
                null,
                null,
                Map.of());
        return new AppJson("http://rm:8088", 0, YarnVcores.SCHEDULED, null, Map::of)
                .container(container)
                .required("containerExitStatus")
                .asInt();
    }
}
