package dev.heddle.store.blob;

import dev.heddle.api.ProblemException;
import dev.heddle.store.database.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** Blobs as files under a folder that one server has to itself. */
public final class FolderBlobStore implements BlobStore {
    /** The suffix of each file's name. No key contains it, so a file's name never clashes with a folder's. */
    private static final String MARK = "~";

    /** Java gives ENOSPC and EDQUOT only as text. */
    private static final Pattern NO_SPACE = Pattern.compile("No space left on device|quota exceeded");

    private final Path root;
    private final Path incoming;
    private final Clock clock;
    /** Read-locked to put a file into a folder or touch it, and write-locked to remove an unused file or an empty folder. */
    private final ReadWriteLock folders = new ReentrantReadWriteLock();

    /** Removes what an earlier run left half written. */
    public FolderBlobStore(Path folder, Clock clock) {
        this.root = folder.resolve("kept");
        this.incoming = folder.resolve("incoming");
        this.clock = clock;
        try {
            Files.createDirectories(incoming);
            makeFolder(root);
            sync(folder.toAbsolutePath().resolve(".."));
            try (DirectoryStream<Path> leftovers = Files.newDirectoryStream(incoming)) {
                for (Path leftover : leftovers) {
                    Files.delete(leftover);
                }
            }
        } catch (IOException e) {
            throw new StoreException(
                    "cannot use the folder " + folder + "; choose a data directory that can be written", e);
        }
    }

    @Override
    public Blob put(String key, InputStream content, long maxBytes) throws IOException {
        try {
            return write(key, content, maxBytes);
        } catch (IOException e) {
            if (NO_SPACE.matcher(String.valueOf(e.getMessage())).find()) {
                throw new IOException(
                        e.getMessage(),
                        ProblemException.noRoom("the server's disk is full; try again when it has room"));
            }
            throw e;
        }
    }

    private Blob write(String key, InputStream content, long maxBytes) throws IOException {
        Path target = file(key);
        Path draft = Files.createTempFile(incoming, "", "");
        try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
            long size = IOUtils.copyLarge(content, Channels.newOutputStream(channel), 0, maxBytes, new byte[64 << 10]);
            if (size == maxBytes && content.read() >= 0) {
                throw new TooLargeException(maxBytes);
            }
            FileTime now = now();
            Files.setLastModifiedTime(draft, now);
            channel.force(true);
            place(draft, target);
            return new Blob(key, size, now.toInstant());
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    @Override
    public boolean move(String from, String to) throws IOException {
        Path source = file(from);
        Path target = file(to);
        try {
            place(source, target);
        } catch (NoSuchFileException none) {
            prune(target);
            return false;
        }
        prune(source);
        return true;
    }

    @Override
    public Optional<Blob> stat(String key) throws IOException {
        try {
            BasicFileAttributes file = Files.readAttributes(file(key), BasicFileAttributes.class);
            return Optional.of(new Blob(
                    key,
                    file.size(),
                    Instant.ofEpochMilli(file.lastModifiedTime().toMillis())));
        } catch (NoSuchFileException none) {
            return Optional.empty();
        }
    }

    @Override
    public Optional<InputStream> open(String key, long offset) throws IOException {
        if (offset < 0) {
            throw new IllegalArgumentException("offset is " + offset);
        }
        FileChannel channel;
        try {
            channel = FileChannel.open(file(key));
        } catch (NoSuchFileException none) {
            return Optional.empty();
        }
        try {
            return Optional.of(Channels.newInputStream(channel.position(Math.min(offset, channel.size()))));
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    @Override
    public List<Blob> list(String prefix, @Nullable String after, int limit) throws IOException {
        String folder = prefix.substring(0, prefix.lastIndexOf('/') + 1);
        List<Blob> found = new ArrayList<>();
        if (folder.isEmpty() || BlobStore.isKey(folder.substring(0, folder.length() - 1))) {
            collect(folder, prefix, after == null ? "" : after, limit, found);
        }
        return found;
    }

    /** Reads each folder once, where {@link #list} reads it for every page. */
    @Override
    public void forEachInAnyOrder(String folder, IOConsumer<Blob> visitor) throws IOException {
        BlobStore.checkKey(folder.substring(0, folder.length() - 1));
        forEachName(folder, folder, name -> {
            if (name.endsWith("/")) {
                forEachInAnyOrder(name, visitor);
                return;
            }
            Optional<Blob> blob = stat(name);
            if (blob.isPresent()) {
                visitor.accept(blob.get());
            }
        });
    }

    @Override
    public boolean touch(String key) throws IOException {
        folders.readLock().lock();
        try {
            setTime(key, now());
            return true;
        } catch (NoSuchFileException none) {
            return false;
        } finally {
            folders.readLock().unlock();
        }
    }

    public void setTime(String key, FileTime time) throws IOException {
        Files.setLastModifiedTime(file(key), time);
    }

    @Override
    public boolean delete(String key) throws IOException {
        Path file = file(key);
        boolean deleted = Files.deleteIfExists(file);
        if (deleted) {
            prune(file);
        }
        return deleted;
    }

    @Override
    public boolean deleteUnlessUsed(Blob blob) throws IOException {
        folders.writeLock().lock();
        try {
            return stat(blob.key()).filter(blob::equals).isPresent() && delete(blob.key());
        } finally {
            folders.writeLock().unlock();
        }
    }

    /** Adds a folder's blobs in key order. A subfolder's name ends in a slash, so that it sorts like its keys. */
    private void collect(String folder, String prefix, String after, int limit, List<Blob> found) throws IOException {
        String passed = "";
        while (found.size() < limit) {
            int wanted = limit - found.size();
            NavigableSet<String> names = firstNames(folder, prefix, after, passed, wanted);
            for (String name : names) {
                if (name.endsWith("/")) {
                    collect(name, prefix, after, limit, found);
                } else if (found.size() < limit) {
                    stat(name).ifPresent(found::add);
                }
            }
            if (names.size() < wanted) {
                return;
            }
            passed = names.last();
        }
    }

    /** Holds no more than {@code count} names, however large the folder. */
    private NavigableSet<String> firstNames(String folder, String prefix, String after, String passed, int count)
            throws IOException {
        NavigableSet<String> names = new TreeSet<>();
        forEachName(folder, prefix, name -> {
            boolean follows = name.compareTo(after) > 0 || (name.endsWith("/") && after.startsWith(name));
            if (follows && name.compareTo(passed) > 0) {
                names.add(name);
                if (names.size() > count) {
                    names.pollLast();
                }
            }
        });
        return names;
    }

    /** Visits the keys in a folder, and its folders with a slash at their end, if they start with the prefix. */
    private void forEachName(String folder, String prefix, IOConsumer<String> visitor) throws IOException {
        try (DirectoryStream<Path> entries = openFolder(folder)) {
            for (Path entry : entries == null ? List.<Path>of() : entries) {
                String path = folder + entry.getFileName();
                boolean isFile = path.endsWith(MARK);
                String key = isFile ? path.substring(0, path.length() - MARK.length()) : path;
                String name = isFile ? key : key + "/";
                if (name.startsWith(prefix) && BlobStore.isKey(key)) {
                    visitor.accept(name);
                }
            }
        }
    }

    @SuppressWarnings("StreamResourceLeak") // The caller closes it.
    private @Nullable DirectoryStream<Path> openFolder(String folder) throws IOException {
        try {
            return Files.newDirectoryStream(root.resolve(folder));
        } catch (NoSuchFileException | NotDirectoryException none) {
            return null;
        }
    }

    private void place(Path source, Path target) throws IOException {
        Path folder = target.resolveSibling("");
        folders.readLock().lock();
        try {
            makeFolder(folder);
            Files.move(source, target, StandardCopyOption.ATOMIC_MOVE);
            sync(folder);
        } finally {
            folders.readLock().unlock();
        }
    }

    /** Synchronized, so that nobody relies on a new folder before it is durable. */
    private synchronized void makeFolder(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            Path parent = folder.resolveSibling("");
            makeFolder(parent);
            Files.createDirectory(folder);
            sync(parent);
        }
    }

    private void prune(Path file) throws IOException {
        folders.writeLock().lock();
        try {
            for (Path folder = file.getParent(); folder != null && !folder.equals(root); folder = folder.getParent()) {
                Files.deleteIfExists(folder);
            }
        } catch (DirectoryNotEmptyException inUse) {
            // This folder is not empty, so neither are its parents.
        } finally {
            folders.writeLock().unlock();
        }
    }

    private Path file(String key) {
        return root.resolve(BlobStore.checkKey(key) + MARK);
    }

    private FileTime now() {
        return FileTime.fromMillis(clock.millis());
    }

    /** Flushes a file or a folder to the disk. */
    public static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }
}
