package dev.heddle.store.database;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.h2.store.fs.FileBaseDefault;
import org.h2.store.fs.FilePath;
import org.h2.store.fs.FilePathWrapper;

/** A file system for H2 whose files grow only to a cap, as on a full disk: a write is cut short, and the next fails. */
public final class CappedFiles extends FilePathWrapper {
    private static final Map<Path, Long> CAPS = new ConcurrentHashMap<>();

    static {
        FilePath.register(new CappedFiles());
    }

    static String prefix() {
        return "capped:";
    }

    static void cap(Path file, long bytes) {
        CAPS.put(file, bytes);
    }

    static void lift(Path file) {
        CAPS.remove(file);
    }

    @Override
    public String getScheme() {
        return "capped";
    }

    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // As in FailStopFiles.
    public FileChannel open(String mode) throws IOException {
        FileChannel file = getBase().open(mode);
        Path path = Path.of(getBase().toString());
        return new FileBaseDefault() {
            @Override
            public int write(ByteBuffer bytes, long position) throws IOException {
                long room = Math.max(CAPS.getOrDefault(path, Long.MAX_VALUE), file.size()) - position;
                if (room <= 0) {
                    throw new IOException("No space left on device");
                }
                int count =
                        file.write(bytes.slice(bytes.position(), (int) Math.min(room, bytes.remaining())), position);
                bytes.position(bytes.position() + count);
                return count;
            }

            @Override
            public int read(ByteBuffer into, long position) throws IOException {
                return file.read(into, position);
            }

            @Override
            public long size() throws IOException {
                return file.size();
            }

            @Override
            protected void implTruncate(long size) throws IOException {
                file.truncate(size);
            }

            @Override
            public FileLock tryLock(long position, long size, boolean shared) throws IOException {
                return file.tryLock(position, size, shared);
            }

            @Override
            protected void implCloseChannel() throws IOException {
                file.close();
            }
        };
    }
}
