package dev.heddle.pins;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PinTest {
    private static final String PINNED = "Ask\nAsk needs id\nAsk.id\n";

    private Path file;

    @BeforeEach
    void pin(@TempDir Path folder) throws IOException {
        file = Files.writeString(folder.resolve("pin.txt"), PINNED);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRenameIsNamedAndCannotBeRecorded(boolean record) {
        assertThatThrownBy(() -> Pin.check(file, List.of("Ask", "Ask needs id", "Ask.key"), record))
                .hasMessageEndingWith("gone: Ask.id");
        assertThat(file).hasContent(PINNED);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNewDemandOnOldCallersIsNamedAndCannotBeRecorded(boolean record) {
        assertThatThrownBy(() -> Pin.check(file, List.of("Ask", "Ask needs id", "Ask needs total", "Ask.id"), record))
                .hasMessageEndingWith("newly required: Ask needs total");
        assertThat(file).hasContent(PINNED);
    }

    @Test
    void anAdditionPassesOnceItIsRecordedAndIsThenPinnedToo() throws IOException {
        List<String> more = List.of("Ask", "Ask needs id", "Ask.id", "Drain needs timeout", "Drain");
        assertThatThrownBy(() -> Pin.check(file, more, false)).hasMessageContaining("new: Drain\n");

        Pin.check(file, more, true);
        Pin.check(file, more, false);

        assertThat(file).hasContent(PINNED + "Drain\nDrain needs timeout\n");
        assertThatThrownBy(() -> Pin.check(file, PINNED.lines().toList(), true)).hasMessageEndingWith("gone: Drain");
    }

    @Test
    void aDemandMayBeDroppedButNotBroughtBack() throws IOException {
        Pin.check(file, List.of("Ask", "Ask.id"), true);

        assertThatThrownBy(() -> Pin.check(file, PINNED.lines().toList(), true))
                .hasMessageEndingWith("newly required: Ask needs id");
    }
}
