package dev.heddle.agent.container;

import static dev.heddle.api.ContainerStatus.State.COMPLETED;
import static dev.heddle.api.ContainerStatus.State.LOCALIZING;
import static dev.heddle.api.ContainerStatus.State.RUNNING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import org.junit.jupiter.api.Test;

class StatusBoardTest {
    private static final ContainerId FIRST = ContainerId.parse("container_e01_1_0001_01_000001");
    private static final ContainerId SECOND = ContainerId.parse("container_e01_1_0001_01_000002");

    private final StatusBoard board = new StatusBoard();

    @Test
    void anEndIsRipeOnceNoStartIsUnderWayAndUntilItIsTaken() {
        board.show(ContainerStatus.of(FIRST, LOCALIZING));
        board.report(ContainerStatus.of(FIRST, RUNNING));
        assertThat(board.hasNews()).isTrue();
        assertThat(board.isNewsRipe()).isFalse();

        board.show(ContainerStatus.of(SECOND, LOCALIZING));
        board.report(new ContainerStatus(FIRST, COMPLETED, 0, ExitReason.EXITED, "", null));
        assertThat(board.isNewsRipe()).isFalse();

        board.report(ContainerStatus.of(SECOND, RUNNING));
        assertThat(board.isNewsRipe()).isTrue();

        assertThat(board.takeNews(10)).extracting(ContainerStatus::state).containsExactly(COMPLETED, RUNNING);
        assertThat(board.isNewsRipe()).isFalse();
    }
}
