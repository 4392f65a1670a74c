package dev.heddle.store.database;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.h2.store.fs.FilePath;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FailStopFilesTest {
    private Path path;

    @BeforeEach
    void writeFileWithRoomForOneMoreByte(@TempDir Path folder) throws IOException {
        path = Files.writeString(folder.resolve("file"), "abcd");
        CappedFiles.cap(path, 5);
    }

    @Test
    void aWriteThatDoesNotFitReplacesNothing() throws IOException {
        try (FileChannel file = open()) {
            assertThatIOException().isThrownBy(() -> file.write(bytes("WXYZ"), 2));
        }

        assertThat(path).content().startsWith("abcd");
    }

    @Test
    void afterAFailureTheFileChangesOnlyOnceItIsOpenedAgain() throws IOException {
        try (FileChannel file = open()) {
            assertThatIOException().isThrownBy(() -> file.write(bytes("X"), 5));
            CappedFiles.lift(path);

            assertThatIOException().isThrownBy(() -> file.write(bytes("X"), 0));
            assertThatIOException().isThrownBy(() -> file.truncate(1));
            assertThatIOException().isThrownBy(() -> file.force(true));
        }
        assertThat(path).hasContent("abcd");

        try (FileChannel file = open()) {
            file.write(bytes("WXYZ"), 2);
        }
        assertThat(path).hasContent("abWXYZ");
    }

    private FileChannel open() throws IOException {
        return FilePath.get(FailStopFiles.wrapping(CappedFiles.prefix() + path)).open("rw");
    }

    private static ByteBuffer bytes(String text) {
        return ByteBuffer.wrap(text.getBytes(UTF_8));
    }
}
