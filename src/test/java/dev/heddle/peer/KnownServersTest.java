package dev.heddle.peer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KnownServersTest {
    private static final Peer SELF = new Peer(OptionalLong.of(1000), true);
    private static final Peer SERVICE = new Peer(OptionalLong.of(998), false);
    private static final Peer OTHER = new Peer(OptionalLong.of(1001), false);

    @TempDir
    Path folder;

    @Test
    void aPortIsForItsFirstAccountAndForTheCallersOwnForward() throws IOException {
        new KnownServers(folder).check(8088, SERVICE);
        KnownServers later = new KnownServers(folder);

        later.check(8088, SELF);
        later.check(8088, SERVICE);
        later.check(8089, OTHER);
        assertThatThrownBy(() -> later.check(8088, OTHER)).hasMessageContaining("add the line 1001");
        assertThatThrownBy(() -> later.check(8088, Peer.UNKNOWN)).hasMessageContaining("cannot be told");
    }

    @Test
    void theCallersOwnPortIsForNobodyElse() throws IOException {
        new KnownServers(folder).check(8088, SELF);

        assertThatThrownBy(() -> new KnownServers(folder).check(8088, OTHER)).hasMessageContaining("uid 1000");
    }

    @Test
    void aPortThatTheKernelForwardsIsUsedAndNotRecorded() throws IOException {
        new KnownServers(folder).check(8088, Peer.UNKNOWN);

        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void withoutAWritableFolderTheProcessRemembers() throws IOException {
        KnownServers known = new KnownServers(Files.createFile(folder.resolve("file")));

        known.check(8088, SERVICE);
        assertThatThrownBy(() -> known.check(8088, OTHER)).hasMessageContaining("uid 998");
    }
}
