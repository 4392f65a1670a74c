package dev.heddle.server.space;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class InodesTest {
    private static final long GIB = 1L << 30;

    @Test
    void onlyARealLimitCounts() {
        assertThat(Inodes.parse("1024 1000\n", GIB, GIB)).isEqualTo(1024);
        assertThat(Inodes.parse("0 0\n", GIB, 0)).as("btrfs").isZero();
        assertThat(Inodes.parse("", GIB, GIB)).as("another system's stat").isZero();
        assertThat(Inodes.parse("128 8\n", GIB, 4096)).as("a full XFS").isEqualTo(65_536);
        assertThat(DiskBudget.unlimited().inodeBytes(DiskBudget.Part.FILES, GIB))
                .isZero();
    }

    @Test
    void eachFolderCountsOnce() {
        InodeCounter counter = new InodeCounter();

        assertThat(Stream.of("top/a/b/1", "top/a/b/2", "top/a/bc/1", "top/a/1", "top/1", "top/d/1")
                        .map(counter::next))
                .containsExactly(3, 1, 2, 1, 1, 2);
    }
}
