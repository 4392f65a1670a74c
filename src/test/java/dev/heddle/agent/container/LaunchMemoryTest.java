package dev.heddle.agent.container;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Resources;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LaunchMemoryTest {
    private static final int MIB = 1 << 20;

    private final LaunchMemory memory = new LaunchMemory(8 * MIB);

    @Test
    void oneUsersLargeLaunchesTakeTurnsAndHoldUpNeitherSmallOnesNorOtherUsers() {
        assertThat(claim(1, "ana", 2 * MIB)).isDone();
        assertThat(claim(2, "ana", 2 * MIB)).isDone();
        CompletableFuture<Void> third = claim(3, "ana", 2 * MIB);
        assertThat(third).isNotDone();
        assertThat(claim(4, "ana", 1000)).isDone();
        assertThat(claim(5, "ben", 2 * MIB)).isDone();

        memory.release(id(5));
        memory.release(id(1));

        assertThat(third).isDone();
    }

    private CompletableFuture<Void> claim(int number, String user, long bytes) {
        return memory.claim(
                new ContainerInfo(id(number), user, Resources.NONE, 0, List.of(), null, null, null, null), bytes);
    }

    private static ContainerId id(int number) {
        return ContainerId.parse("container_e01_1_0001_01_00000" + number);
    }
}
