package dev.heddle.cli.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderArchiveTest {
    private static final Instant BUILT = Instant.parse("2026-05-01T10:00:00Z");
    private static final Instant FIXED = Instant.parse("2000-01-01T00:00:00Z");

    @TempDir
    Path folder;

    @Test
    void anUnchangedFolderGivesTheSameArchive() throws IOException {
        Path file = Files.writeString(folder.resolve("a"), "1");
        byte[] first = archive();

        Files.delete(Files.createFile(folder.resolve("passing")));
        assertThat(archive()).isEqualTo(first);

        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
        assertThat(archive()).isNotEqualTo(first);
    }

    @Test
    void aSourceStaysNewerThanWhatWasBuiltFromIt() throws IOException {
        write("a.c", BUILT.plusMillis(5));
        write("a.o", BUILT);
        write("from-1970", Instant.EPOCH);

        assertThat(times()).containsExactly(BUILT.plusMillis(5), BUILT, FIXED);
    }

    @Test
    @Tag("full")
    void onlyACleanCheckoutLosesItsTimes() throws Exception {
        write("a.c", BUILT);
        String commit = "git init -q && echo '*.o' > .git/info/exclude && git add . &&"
                + " git -c user.name=a -c user.email=a@example.org commit -qm a";
        assertThat(new ProcessBuilder("sh", "-c", commit)
                        .directory(folder.toFile())
                        .start()
                        .waitFor())
                .isZero();
        write("a.o", BUILT);
        assertThat(times()).containsExactly(FIXED);
        assertThat(times(folder.toRealPath().resolve("a.o"))).containsExactly(BUILT, BUILT);

        write("untracked", BUILT);
        assertThat(times()).containsExactly(BUILT, BUILT);
    }

    private void write(String name, Instant time) throws IOException {
        Files.setLastModifiedTime(Files.writeString(folder.resolve(name), name), FileTime.from(time));
    }

    private List<Instant> times(Path... named) throws IOException {
        List<Instant> times = new ArrayList<>();
        try (TarArchiveInputStream tar =
                new TarArchiveInputStream(new GZIPInputStream(new ByteArrayInputStream(archive(named))))) {
            tar.forEach(entry -> times.add(entry.getLastModifiedTime().toInstant()));
        }
        return times;
    }

    private byte[] archive(Path... named) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        FolderArchive.write(folder, new IgnoreRules(new Git(warning -> {}), true, Set.of(named)), true, out);
        return out.toByteArray();
    }
}
