package dev.heddle.agent.container;

import static dev.heddle.api.ContainerStatus.State.COMPLETED;
import static dev.heddle.api.ContainerStatus.State.LOCALIZING;
import static dev.heddle.api.ContainerStatus.State.RUNNING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.agent.container.ContainerStatuses.Changes;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import org.junit.jupiter.api.Test;

class ContainerStatusesTest {
    private static final ContainerId FIRST = ContainerId.parse("container_e01_1_0001_01_000001");
    private static final ContainerId SECOND = ContainerId.parse("container_e01_1_0001_01_000002");

    private final ContainerStatuses board = new ContainerStatuses();

    @Test
    void theNewsTellsWhetherMoreIsAboutToFollow() {
        board.show(ContainerStatus.of(FIRST, LOCALIZING));
        assertThat(board.changes()).isEqualTo(Changes.NONE);

        board.show(ContainerStatus.of(SECOND, LOCALIZING));
        board.report(ended(FIRST));
        assertThat(board.changes()).isEqualTo(Changes.GROWING);

        board.report(ContainerStatus.of(SECOND, RUNNING));
        assertThat(board.changes()).isEqualTo(Changes.WITH_STARTS);

        board.report(ended(SECOND));
        assertThat(board.changes()).isEqualTo(Changes.ONLY_ENDS);

        assertThat(board.takeChanges(10_000, true)).containsExactly(ended(FIRST), ended(SECOND));
        assertThat(board.changes()).isEqualTo(Changes.NONE);
    }

    private static ContainerStatus ended(ContainerId id) {
        return new ContainerStatus(id, COMPLETED, 0, ExitReason.EXITED, "", null);
    }
}
