package dev.heddle.store.database;

import com.google.protobuf.CodedInputStream;
import dev.heddle.store.format.Envelope;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A file beside the embedded store that says how far the store has come. H2 silently opens an older version of a damaged
 * file, and only something outside that file can tell. The marker is written after each commit is on disk and before
 * its replies, so it is never ahead of an intact store. It is overwritten in place, which needs no free space.
 */
public final class CommitMarker {
    private static final String FILE = "last-commit";

    private final Path dataDir;

    /** Kept open between commits. Guarded by this. It is no channel, which an interrupt would close. */
    private @Nullable RandomAccessFile open;

    /** A later epoch is ahead whatever its sequence number, since a restore raises the epoch of an older log. */
    public record Position(int epoch, long sequence) {
        public static final Position START = new Position(0, 0);

        /** Reads a store of any format so far. */
        public static Position of(Connection store) throws SQLException {
            // The migration to format 2 keeps the epoch there while H2 replaces the table `store`.
            String table =
                    Schema.hasTable(store, "saved_epoch") && Schema.storedFormat(store) == 0 ? "saved_epoch" : "store";
            if (!Schema.hasTable(store, table)) {
                return START;
            }
            String sequence = Schema.hasLog(store)
                    ? "greatest(checkpoint_number, coalesce((select max(sequence_number) from commit_log), 0))"
                    : "0";
            return Sql.of("select epoch, " + sequence + " from " + table)
                    .findFirst(store, (row, number) -> new Position(row.getInt(1), row.getLong(2)))
                    .orElse(START);
        }

        boolean isBehind(Position other) {
            return epoch != other.epoch ? epoch < other.epoch : sequence < other.sequence;
        }

        @Override
        public String toString() {
            return (sequence == 0 ? "the start" : "commit " + sequence) + " of epoch " + epoch;
        }
    }

    public CommitMarker(Path dataDir) {
        this.dataDir = dataDir;
    }

    /** Null if there is none, as in a data directory of 0.1.0, or if it is damaged. */
    public @Nullable Position read() {
        byte[] bytes;
        try {
            bytes = Files.readAllBytes(file());
        } catch (NoSuchFileException none) {
            return null;
        } catch (IOException e) {
            throw new StoreException("cannot read " + file() + ": " + e, e);
        }
        try {
            CodedInputStream in = Envelope.open(bytes);
            return new Position(in.readFixed32(), in.readFixed64());
        } catch (IOException e) {
            LoggerFactory.getLogger(CommitMarker.class).warn("Ignoring {}: {}", file(), e.getMessage());
            return null;
        }
    }

    /** Without {@code sync} it may lag after a power cut, which raises no false alarm. */
    public synchronized void write(Position position, boolean sync) {
        byte[] bytes = Envelope.seal(32, out -> {
            out.writeFixed32NoTag(position.epoch);
            out.writeFixed64NoTag(position.sequence);
        });
        try {
            if (open == null) {
                open = new RandomAccessFile(file().toFile(), "rw");
            }
            open.seek(0);
            open.write(bytes);
            if (sync) {
                open.setLength(bytes.length);
                open.getFD().sync();
                closeFile();
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write " + file() + ": " + e.getMessage(), e);
        }
    }

    /** Bounds how far it can lag after a power cut, and how long commits can go to a file that was deleted. */
    public void sync() {
        closeFile();
        try (RandomAccessFile out = new RandomAccessFile(file().toFile(), "rw")) {
            out.getFD().sync();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The next write opens it again. */
    public synchronized void closeFile() {
        RandomAccessFile closing = open;
        open = null;
        if (closing != null) {
            Uncheck.run(closing::close);
        }
    }

    /** Throws if the store lacks something that was acknowledged. */
    public void check(Position stored) {
        Position reached = read();
        if (reached != null && stored.isBehind(reached)) {
            throw lost((stored.epoch == 0 ? "it is empty or missing" : "it ends at " + stored)
                    + ", but the server had reached " + reached);
        }
    }

    public StoreException lost(String evidence) {
        return new StoreException("the store in " + dataDir + " has lost acknowledged changes: " + evidence
                + ". Put the intact store/ back; or move store/ and blobs/ away and run `heddle restore BACKUP --data-dir "
                + dataDir + "`; or go on with what is left after " + salvage());
    }

    public StoreException damaged(Throwable cause) {
        return new StoreException(
                "the store in " + dataDir + " cannot be read ("
                        + StoreException.firstLine(cause.getMessage())
                        + "). If it is damaged, move store/ and blobs/ away, and then run `heddle restore BACKUP --data-dir "
                        + dataDir + "`, or begin with an empty store after " + salvage(),
                cause);
    }

    String salvage() {
        return "`heddle salvage --data-dir " + dataDir + "`";
    }

    private Path file() {
        return dataDir.resolve(FILE);
    }
}
