package dev.heddle.store.database;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import org.apache.commons.io.function.IOSupplier;
import org.h2.store.fs.FileBaseDefault;
import org.h2.store.fs.FilePath;
import org.h2.store.fs.FilePathWrapper;
import org.jspecify.annotations.Nullable;

/**
 * A file system for H2 in which an open file takes no more writes once one has failed. H2 queues its chunks, and would
 * go on to the next after a failure, as on a full disk. That chunk may overwrite what only the failed one had replaced.
 */
public final class FailStopFiles extends FilePathWrapper {
    private static final String SCHEME = "failstop";
    private static final int ZEROS_AT_ONCE = 64 << 10;

    static {
        FilePath.register(new FailStopFiles());
    }

    /** The name by which H2 reaches {@code path} through this file system. */
    public static String wrapping(String path) {
        return SCHEME + ":" + path;
    }

    @Override
    public String getScheme() {
        return SCHEME;
    }

    @Override
    public FileChannel open(String mode) throws IOException {
        return new OpenFile(getBase().open(mode));
    }

    @SuppressWarnings(
            "UnsynchronizedOverridesSynchronized") // The inherited methods move a shared position; these do not.
    private static final class OpenFile extends FileBaseDefault {
        private final FileChannel file;
        private volatile @Nullable IOException failure;

        OpenFile(FileChannel file) {
            this.file = file;
        }

        @Override
        public int write(ByteBuffer bytes, long position) throws IOException {
            return change(() -> {
                takeRoom(position, position + bytes.remaining());
                return file.write(bytes, position);
            });
        }

        /** Extends the file first if a write would cross its end, so that a full disk fails it before it replaces data. */
        private void takeRoom(long from, long to) throws IOException {
            long size = file.size();
            while (from < size && size < to) {
                size += file.write(ByteBuffer.allocate((int) Math.min(to - size, ZEROS_AT_ONCE)), size);
            }
        }

        @Override
        protected void implTruncate(long size) throws IOException {
            change(() -> file.truncate(size));
        }

        @Override
        public void force(boolean metaData) throws IOException {
            change(() -> {
                file.force(metaData);
                return file;
            });
        }

        private <T> T change(IOSupplier<T> change) throws IOException {
            IOException earlier = failure;
            if (earlier != null) {
                throw new IOException("an earlier write has failed", earlier);
            }
            try {
                return change.get();
            } catch (IOException e) {
                failure = e;
                throw e;
            }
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
        public @Nullable FileLock tryLock(long position, long size, boolean shared) throws IOException {
            return file.tryLock(position, size, shared);
        }

        @Override
        protected void implCloseChannel() throws IOException {
            file.close();
        }
    }
}
