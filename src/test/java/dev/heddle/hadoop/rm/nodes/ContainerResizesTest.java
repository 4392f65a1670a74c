package dev.heddle.hadoop.rm.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ContainerResizesTest {
    @Test
    void versionsRiseAcrossRestartsAndTheJumpOfARestore() {
        ContainerId id = new ContainerId(3, new AppId(1, 1).attempt(1), 2);
        ContainerResizes resizes = new ContainerResizes(null);

        int[] versions = IntStream.of(3, 3, 4, 3 + 2048, 1_050_000, 1_050_001)
                .map(epoch -> resizes.nextVersion(id, epoch))
                .toArray();

        assertThat(versions).isSorted().doesNotHaveDuplicates().startsWith(1);
    }
}
