package dev.heddle.agent.disk;

import dev.heddle.api.ProblemException;
import dev.heddle.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.slf4j.LoggerFactory;

/** Reads and writes small files that must be private, or must not be left half-written by a crash. */
public final class SafeFiles {
    /** Creates a folder that only its owner can enter. */
    public static final FileAttribute<?> PRIVATE_FOLDER =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));

    /** Ends the name of a file that is still being written. */
    public static final String DRAFT = ".new";

    private static final int MAX_LINE_BYTES = 4096;

    private SafeFiles() {}

    /** The file has mode 600 from its first moment. It is not synced. */
    public static void writePrivate(Path file, byte[] content) throws IOException {
        try (FileChannel channel = createPrivate(file)) {
            Channels.newOutputStream(channel).write(content);
        }
    }

    /** After a crash, the file has either its old content or the new. Its mode is 600. */
    public static void replace(Path file, byte[] content) throws IOException {
        replace(file, channel -> Channels.newOutputStream(channel).write(content));
    }

    /** The same for content that is too large to be put together in memory. */
    public static void replace(Path file, IOConsumer<FileChannel> content) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + DRAFT);
        try (FileChannel channel = createPrivate(draft)) {
            content.accept(channel);
            channel.force(true);
        }
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        try (FileChannel folder = FileChannel.open(Objects.requireNonNull(file.getParent()))) {
            folder.force(true);
        }
    }

    /** The text of a one-line file; empty if the file is missing or blank. */
    public static Optional<String> readLine(Path file) throws IOException {
        if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            return Optional.empty();
        }
        try (InputStream in = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
            String line = new String(in.readNBytes(MAX_LINE_BYTES), StandardCharsets.UTF_8).strip();
            return line.isEmpty() ? Optional.empty() : Optional.of(line);
        }
    }

    /** Reads a folder of JSON files in the order of their names, and deletes the damaged ones and the drafts of a crash. */
    public static <T> void readAll(Path folder, Class<T> type, BiConsumer<String, T> byName) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.sorted().toList()) {
                String name = String.valueOf(file.getFileName());
                try {
                    if (!name.endsWith(DRAFT)) {
                        byName.accept(name, Json.read(Files.readAllBytes(file), type));
                        continue;
                    }
                } catch (ProblemException | IllegalArgumentException e) {
                    LoggerFactory.getLogger(SafeFiles.class).warn("Dropping {}, which is damaged", file);
                }
                Files.delete(file);
            }
        }
    }

    /** {@code mode} is like {@code rwx------}. */
    public static void setMode(Path path, String mode) throws IOException {
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
    }

    /** Opens a private file that is unlinked at once, so it is never left behind. */
    public static FileChannel openTemporary() throws IOException {
        return FileChannel.open(
                Files.createTempFile("heddle-", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }

    /** A readable message for a failure. Several of the JDK's exceptions have only a path as their message. */
    public static String describe(Throwable failure) {
        if (failure instanceof CompletionException && failure.getCause() != null) {
            return describe(failure.getCause());
        }
        if (failure instanceof AccessDeniedException) {
            return failure.getMessage() + ": permission denied";
        }
        if (failure instanceof NoSuchFileException) {
            return failure.getMessage() + ": no such file or folder";
        }
        if (failure instanceof FileAlreadyExistsException) {
            return failure.getMessage() + ": a file is in the way";
        }
        return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    }

    private static FileChannel createPrivate(Path file) throws IOException {
        Files.deleteIfExists(file);
        return FileChannel.open(
                file,
                Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    }
}
