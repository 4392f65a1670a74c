package dev.heddle.agent.container;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.disk.LocalDirs;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.thread.TimerThread;
import dev.heddle.api.ContainerStatus;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives each container a short name for its {@code tmp}, through a link in {@code /tmp} to its working folder. Programs
 * open Unix sockets below {@code TMPDIR}, and a socket's path has at most 107 bytes.
 */
public final class TmpLinks implements ContainerHook, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TmpLinks.class);
    private static final Path HOME = Path.of("/tmp");
    private static final String PREFIX = "heddle.";

    private final LocalDirs disks;
    private final TimerThread timer = new TimerThread("tmp-links");

    public TmpLinks(LocalDirs disks) {
        this.disks = disks;
        timer.repeat(0, TimeUnit.HOURS.toMillis(1), this::sweep);
    }

    /** Makes the link. Empty if {@code /tmp} is full or read-only, or the name is taken. */
    static Optional<Path> shortTmp(ContainerDirs dirs) {
        try {
            Path link = Files.createSymbolicLink(linkTo(dirs.work()), dirs.work());
            return Optional.of(link.resolve(dirs.work().relativize(dirs.tmp())));
        } catch (IOException e) {
            LOG.warn("TMPDIR is {}, which may be too long for sockets: {}", dirs.tmp(), SafeFiles.describe(e));
            return Optional.empty();
        }
    }

    @Override
    public ContainerStatus afterEnd(ContainerInfo container, ContainerDirs dirs, ContainerStatus status) {
        try {
            Files.deleteIfExists(linkTo(dirs.work()));
        } catch (IOException e) {
            LOG.warn("Cannot remove the link to {}: {}", dirs.work(), SafeFiles.describe(e));
        }
        return status;
    }

    @Override
    public void close() {
        timer.close();
    }

    private static Path linkTo(Path work) {
        UUID digest = UUID.nameUUIDFromBytes(work.toString().getBytes(UTF_8));
        return HOME.resolve(PREFIX + Long.toHexString(digest.getLeastSignificantBits()));
    }

    /** Removes this agent's dangling links, and touches the rest, since systems clear old files from /tmp. */
    private void sweep() {
        try (DirectoryStream<Path> links = Files.newDirectoryStream(HOME, PREFIX + "*")) {
            links.forEach(this::sweep);
        } catch (IOException | DirectoryIteratorException e) {
            LOG.warn("Cannot list the links in {}: {}", HOME, SafeFiles.describe(e));
        }
    }

    private void sweep(Path link) {
        try {
            Path work = Files.readSymbolicLink(link);
            if (disks.all().stream().noneMatch(disk -> disk.resolve("work").equals(work.getParent()))) {
                return;
            }
            if (Files.notExists(work)) {
                Files.delete(link);
            } else {
                FileTime now = FileTime.from(Instant.now());
                Files.getFileAttributeView(link, BasicFileAttributeView.class, NOFOLLOW_LINKS)
                        .setTimes(now, now, null);
            }
        } catch (IOException e) {
            // It is someone else's, or its container has just ended.
        }
    }
}
