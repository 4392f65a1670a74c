package dev.heddle.e2e;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** Folders and plain files in a {@code .tar.gz}, with their modes and the files' times, but without owners. */
final class Tarball {
    private static final String MODE = "unix:mode";
    private static final int PERMISSIONS = 0777;

    private Tarball() {}

    static void pack(Path folder, Path tarball) throws IOException {
        try (TarArchiveOutputStream tar =
                new TarArchiveOutputStream(new GZIPOutputStream(Files.newOutputStream(tarball)))) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            for (Path path : contentsOf(folder)) {
                assertThat(Files.isSymbolicLink(path)).as("%s is a link", path).isFalse();
                boolean isFile = Files.isRegularFile(path, NOFOLLOW_LINKS);
                byte[] content = isFile ? Files.readAllBytes(path) : new byte[0];
                TarArchiveEntry entry = new TarArchiveEntry(folder.relativize(path) + (isFile ? "" : "/"));
                entry.setMode((int) Files.getAttribute(path, MODE) & PERMISSIONS);
                entry.setModTime(Files.getLastModifiedTime(path).toMillis());
                entry.setSize(content.length);
                tar.putArchiveEntry(entry);
                tar.write(content);
                tar.closeArchiveEntry();
            }
        }
    }

    static void unpack(Path tarball, Path folder) throws IOException {
        try (TarArchiveInputStream tar =
                new TarArchiveInputStream(new GZIPInputStream(Files.newInputStream(tarball)))) {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                Path path = entry.resolveIn(folder);
                if (entry.isDirectory()) {
                    Files.createDirectories(path);
                } else {
                    Files.createDirectories(path.getParent());
                    Files.copy(tar, path);
                    Files.setLastModifiedTime(path, entry.getLastModifiedTime());
                }
                Files.setAttribute(path, MODE, entry.getMode());
            }
        }
    }

    /** Each folder comes before what it holds. */
    static List<Path> contentsOf(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.skip(1).sorted().toList();
        }
    }
}
