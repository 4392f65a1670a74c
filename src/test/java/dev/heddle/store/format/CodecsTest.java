package dev.heddle.store.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Locality;
import dev.heddle.api.Task;
import org.junit.jupiter.api.Test;

class CodecsTest {
    @Test
    void everyValueOfAStoredEnumHasACode() {
        assertThat(ContainerCodec.STATES).containsExactlyInAnyOrder(Container.State.values());
        assertThat(ContainerCodec.LOCALITIES).containsExactlyInAnyOrder(Locality.values());
        assertThat(ContainerCodec.EXIT_REASONS).containsExactlyInAnyOrder(ExitReason.values());
        assertThat(TaskCodec.STATES)
                .containsExactlyInAnyOrder(Task.State.values())
                .hasSizeLessThanOrEqualTo(7);
    }

    @Test
    void anyChangedByteOfABlockIsNoticed() {
        RecordBlock block = new RecordBlock();
        block.put(7, new byte[] {1, 2, 3});
        byte[] row = block.toRow();
        assertThat(RecordBlock.read(row).get(7)).containsExactly(1, 2, 3);

        for (int at = 0; at < row.length; at++) {
            byte[] damaged = row.clone();
            damaged[at] ^= 4;
            assertThatThrownBy(() -> RecordBlock.read(damaged)).hasMessageContaining("checksum");
        }
    }
}
