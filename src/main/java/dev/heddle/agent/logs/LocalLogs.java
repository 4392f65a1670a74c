package dev.heddle.agent.logs;

import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.disk.SafeFolder;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.LogBatch;
import dev.heddle.api.LogGap;
import dev.heddle.logview.LogView;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The logs on this node. Containers write these folders, so all is read through a {@link SafeFolder}. */
public final class LocalLogs {
    /** The bytes that were being read have been dropped meanwhile. */
    public static final class DroppedException extends IOException {
        private static final long serialVersionUID = 1;

        DroppedException() {
            super("part of the log was dropped while it was being read");
        }
    }

    private static final int OPEN_TRIES = 3;
    private static final int LAST_LINES = 20;
    private static final int LAST_BYTES = 4096;

    private final AgentDataDir dataDir;
    private final LogGaps gaps;

    public LocalLogs(AgentDataDir dataDir) throws IOException {
        this.dataDir = dataDir;
        this.gaps = new LogGaps(dataDir.stateFile("log-gaps"));
    }

    /** Whether the log folder exists. Call it after a read, to tell an empty log from a removed one. */
    public boolean has(ContainerId id) {
        return Files.exists(folderOf(id), LinkOption.NOFOLLOW_LINKS);
    }

    /** Sorted: {@code stdout}, {@code stderr} and the first others, {@link LogBatch#MAX_LOGS} at most. */
    public List<String> names(ContainerId id) throws IOException {
        TreeSet<String> names = new TreeSet<>(namesToKeep(id));
        names.addAll(LogView.STANDARD);
        return List.copyOf(names);
    }

    /** The {@link #names}, without {@code stdout} and {@code stderr} if they are empty. */
    List<String> namesToKeep(ContainerId id) throws IOException {
        TreeSet<String> names = new TreeSet<>();
        List<String> standard = new ArrayList<>();
        try (SafeFolder folder = SafeFolder.open(folderOf(id)).orElse(null)) {
            for (Path file; folder != null && (file = folder.next()) != null; ) {
                String name = LogPaths.nameOf(file);
                if (LogView.STANDARD.contains(name)) {
                    folder.find(file).filter(log -> log.size() > 0).ifPresent(log -> standard.add(name));
                } else if (!LogPaths.isDeletedOnNfs(file)
                        && folder.findFile(file).isPresent()) {
                    names.add(name);
                }
                if (names.size() > LogBatch.MAX_LOGS - LogView.STANDARD.size()) {
                    names.pollLast();
                }
            }
        }
        names.addAll(standard);
        return List.copyOf(names);
    }

    /** Zero for a log that does not exist. */
    public long size(ContainerId id, String name) {
        return attributes(id, name).map(BasicFileAttributes::size).orElse(0L);
    }

    /** The start of 1970 for a log that does not exist. */
    public Instant modified(ContainerId id, String name) {
        return attributes(id, name)
                .map(found -> found.lastModifiedTime().toInstant())
                .orElse(Instant.EPOCH);
    }

    /** The log as far as it has been written. Empty if there is no regular file of this name. */
    public Optional<LogView> open(ContainerId id, String name) throws IOException {
        return open(id, name, OPEN_TRIES);
    }

    private Optional<LogView> open(ContainerId id, String name, int tries) throws IOException {
        try (SafeFolder folder = SafeFolder.open(folderOf(id)).orElse(null)) {
            Path file = LogPaths.entryOf(name);
            if (folder == null || folder.findFile(file).isEmpty()) {
                return Optional.empty();
            }
            long inode = inode(folder.path().resolve(file));
            // The gap is read first: the size can only have grown beyond it since.
            LogGap gap = gaps.of(id).get(inode);
            FileChannel channel = folder.read(file).orElse(null);
            boolean same = false;
            try {
                same = inode(folder.path().resolve(file)) == inode;
            } finally {
                if (!same && channel != null) {
                    channel.close();
                }
            }
            if (!same) {
                // The cap has put a copy in its place meanwhile, which has a gap of its own.
                return tries > 1 ? open(id, name, tries - 1) : Optional.empty();
            }
            return channel == null ? Optional.empty() : Optional.of(view(id, inode, gap, channel));
        } catch (InvalidPathException | NoSuchFileException e) {
            return Optional.empty();
        }
    }

    /** The application's containers that have a log folder here, in order. */
    public List<ContainerId> containersOf(AppId app) throws IOException {
        Path folder = dataDir.logs().resolve(app.toString());
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.flatMap(entry -> ContainerDirs.ownerOf(String.valueOf(entry.getFileName())).stream())
                    .sorted()
                    .toList();
        }
    }

    /** Copies an open log from an offset into a plain file in {@code folder}, as a reader sees it, so without holes. */
    public void copy(ContainerId id, String name, LogView log, long from, Path folder) throws IOException {
        Path file = folder.resolve(LogPaths.entryOf(name));
        try (OutputStream out = Files.newOutputStream(file)) {
            copy(log, from, log.size(), out);
        }
        Instant written = modified(id, name);
        if (!written.equals(Instant.EPOCH)) {
            Files.setLastModifiedTime(file, FileTime.from(written));
        }
    }

    /** Copies the bytes between two offsets, as a reader sees them. */
    public static void copy(LogView log, long start, long end, OutputStream out) throws IOException {
        for (LogView.Stretch next = log.from(start); next.start() < end; next = log.from(next.end())) {
            LogView.copy(log.open(next.first(end - next.start())), out);
        }
    }

    /** The end of a container's stderr, short enough for its diagnostics; empty if there is none to read. */
    public String lastErrors(ContainerId id) {
        try (LogView log = open(id, ContainerDirs.STDERR).orElse(null)) {
            if (log == null) {
                return "";
            }
            LogView.Stretch end = log.last(LAST_LINES, Math.max(0, log.size() - LAST_BYTES));
            return new String(log.open(end).readAllBytes(), StandardCharsets.UTF_8).stripTrailing();
        } catch (IOException e) {
            return "";
        }
    }

    /** The folder's time is set when its container ends. */
    boolean endedBefore(ContainerId id, Instant time) {
        try {
            return Files.getLastModifiedTime(folderOf(id), LinkOption.NOFOLLOW_LINKS)
                    .toInstant()
                    .isBefore(time);
        } catch (IOException e) {
            return false;
        }
    }

    Path folderOf(ContainerId id) {
        return dataDir.dirsOf(id).logs();
    }

    /** On the logs' file system, and out of every container's reach. */
    Path scratchFile() {
        return dataDir.logs().resolve(".copy");
    }

    LogGaps gaps() {
        return gaps;
    }

    static long inode(Path file) throws IOException {
        return (Long) Files.getAttribute(file, "unix:ino", LinkOption.NOFOLLOW_LINKS);
    }

    private Optional<BasicFileAttributes> attributes(ContainerId id, String name) {
        try (SafeFolder folder = SafeFolder.open(folderOf(id)).orElse(null)) {
            return folder == null ? Optional.empty() : folder.findFile(LogPaths.entryOf(name));
        } catch (IOException | InvalidPathException e) {
            return Optional.empty();
        }
    }

    private LogView view(ContainerId id, long inode, @Nullable LogGap gap, FileChannel channel) throws IOException {
        long size = channel.size();
        return new LogView(size, gap != null && gap.end() <= size ? gap : null, new LogView.Source() {
            @Override
            public int read(long position, byte[] into, int at, int length) throws IOException {
                int count = channel.read(ByteBuffer.wrap(into, at, length), position);
                // A gap is recorded before its bytes are freed, so a read outside it is intact.
                LogGap now = gaps.find(id, inode, channel.size());
                if (count <= 0 || (now != null && position < now.end() && position + count > now.start())) {
                    throw new DroppedException();
                }
                return count;
            }

            @Override
            public void close() throws IOException {
                channel.close();
            }
        });
    }
}
