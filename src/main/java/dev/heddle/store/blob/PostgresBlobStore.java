package dev.heddle.store.blob;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.heddle.api.ProblemException;
import dev.heddle.store.database.Postgres;
import dev.heddle.store.database.Sql;
import dev.heddle.store.database.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.NestedRuntimeException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Blobs as chunks in PostgreSQL, where every server finds them. A blob is written as a draft without a key, and one
 * short transaction gives it the key; its chunks never change after that.
 *
 * <p>The connections are a pool apart from that of the commits, and none is held while a caller sends or reads.
 */
public final class PostgresBlobStore implements BlobStore, AutoCloseable {
    static final int CHUNK_BYTES = 256 << 10;
    static final int CONNECTIONS = 4;

    private static final Logger LOG = LoggerFactory.getLogger(PostgresBlobStore.class);
    private static final String DISK_FULL = "53100";
    private static final long SWEEP_MINUTES = 10;
    private static final RowMapper<Blob> BLOB = (row, number) ->
            new Blob(row.getString("key"), row.getLong("size"), Instant.ofEpochMilli(row.getLong("time_ms")));

    /**
     * Appends a chunk without waiting for the disk, since the commit that sets the key flushes everything before it. If
     * PostgreSQL crashes and loses a chunk, the size no longer matches, and the put fails.
     */
    private static final String APPEND = """
            with draft as (update blobs set size = size + ?, written_at = now() where id = ? and size = ?
                           returning id, set_config('synchronous_commit', 'off', true))
            insert into blob_chunks (blob_id, first_byte, bytes) select id, ?, ? from draft""";

    private static final String CHUNK_AT = """
            select * from (select first_byte, bytes from blob_chunks where blob_id = ? and first_byte <= ?
                           order by first_byte desc limit 1) chunk where first_byte + octet_length(bytes) > ?""";

    private final HikariDataSource pool;
    private final JdbcTemplate jdbc;
    private final TransactionTemplate transactions;
    private final Clock clock;
    private final ScheduledExecutorService sweeper =
            Executors.newSingleThreadScheduledExecutor(new CustomizableThreadFactory("heddle-blob-drafts-"));

    PostgresBlobStore(HikariDataSource like, Clock clock) {
        HikariConfig config = new HikariConfig();
        like.copyStateTo(config);
        config.setPoolName("blobs");
        config.setMaximumPoolSize(CONNECTIONS);
        config.setMinimumIdle(0);
        config.setInitializationFailTimeout(-1);
        this.pool = new HikariDataSource(config);
        this.jdbc = new JdbcTemplate(pool);
        this.transactions = new TransactionTemplate(new DataSourceTransactionManager(pool));
        this.clock = clock;
        var unused = sweeper.scheduleWithFixedDelay(this::sweepDrafts, 1, SWEEP_MINUTES, TimeUnit.MINUTES);
    }

    /** Empty unless the store, which must be open already, is on PostgreSQL. */
    public static Optional<BlobStore> beside(DataSource store, Clock clock) {
        return Postgres.behind(store) == null
                ? Optional.empty()
                : Optional.of(new PostgresBlobStore((HikariDataSource) store, clock));
    }

    /** Adds a blob with its own time, in the caller's transaction. Nobody else may be using the database. */
    public static void copyIn(JdbcTemplate transaction, Blob blob, InputStream content) throws IOException {
        Long id = transaction.queryForObject(
                "insert into blobs (key, size, time_ms) values (?, ?, ?) returning id",
                Long.class,
                blob.key(),
                blob.size(),
                blob.time().toEpochMilli());
        long size = 0;
        byte[] chunk = nextChunk(content, 0, blob.size());
        for (; chunk.length > 0; chunk = nextChunk(content, size, blob.size())) {
            transaction.update(
                    "insert into blob_chunks (blob_id, first_byte, bytes) values (?, ?, ?)", id, size, chunk);
            size += chunk.length;
        }
    }

    @Override
    public Blob put(String key, InputStream content, long maxBytes) throws IOException {
        BlobStore.checkKey(key);
        byte[] chunk = nextChunk(content, 0, maxBytes);
        if (chunk.length < CHUNK_BYTES) {
            return putSmall(key, chunk);
        }
        long draft = run(this::newDraft);
        try {
            long size = 0;
            for (; chunk.length > 0; chunk = nextChunk(content, size, maxBytes)) {
                append(draft, size, chunk);
                size += chunk.length;
            }
            Blob blob = new Blob(key, size, Instant.ofEpochMilli(clock.millis()));
            return inTransaction(() -> publish(draft, blob));
        } catch (IOException | RuntimeException e) {
            discard(draft, e);
            throw e;
        }
    }

    @Override
    public boolean move(String from, String to) throws IOException {
        BlobStore.checkKey(from);
        BlobStore.checkKey(to);
        return inTransaction(() -> {
            lock(to);
            List<Long> source = jdbc.queryForList("select id from blobs where key = ? for update", Long.class, from);
            if (source.isEmpty()) {
                return false;
            }
            jdbc.update("delete from blobs where key = ? and id <> ?", to, source.get(0));
            jdbc.update("update blobs set key = ? where id = ?", to, source.get(0));
            return true;
        });
    }

    @Override
    public Optional<Blob> stat(String key) throws IOException {
        return find(key, BLOB);
    }

    @Override
    public Optional<InputStream> open(String key, long offset) throws IOException {
        if (offset < 0) {
            throw new IllegalArgumentException("offset is " + offset);
        }
        return find(key, (row, number) -> new Chunks(key, row.getLong("id"), row.getLong("size"), offset));
    }

    @Override
    public List<Blob> list(String prefix, @Nullable String after, int limit) throws IOException {
        // No key has a character as high as DEL.
        Sql query = Sql.of("select * from blobs where key >= ? and key < ?", prefix, prefix + (char) 0x7f)
                .andIfGiven("key > ?", after)
                .first(limit, "key");
        return run(() -> jdbc.query(query.text(), BLOB, query.arguments().toArray()));
    }

    @Override
    public boolean touch(String key) throws IOException {
        BlobStore.checkKey(key);
        return inTransaction(() -> {
            lock(key);
            return jdbc.update("update blobs set time_ms = ? where key = ?", clock.millis(), key) > 0;
        });
    }

    @Override
    public boolean delete(String key) throws IOException {
        BlobStore.checkKey(key);
        return run(() -> jdbc.update("delete from blobs where key = ?", key) > 0);
    }

    @Override
    public boolean deleteUnlessUsed(Blob blob) throws IOException {
        String unchanged = "delete from blobs where key = ? and size = ? and time_ms = ?";
        long timeMs = blob.time().toEpochMilli();
        return run(() -> jdbc.update(unchanged, blob.key(), blob.size(), timeMs) > 0);
    }

    @Override
    public void close() {
        sweeper.shutdownNow();
        pool.close();
    }

    /** Deletes old drafts. Only its age tells a crashed server's draft from one that another server is writing. */
    void sweepDrafts() {
        try {
            jdbc.update("delete from blobs where key is null and written_at < now() - interval '15 minutes'");
        } catch (RuntimeException e) {
            LOG.warn("Cannot delete unfinished blobs; the next sweep tries again: {}", e.toString());
        }
    }

    private Blob putSmall(String key, byte[] bytes) throws IOException {
        Blob blob = new Blob(key, bytes.length, Instant.ofEpochMilli(clock.millis()));
        return inTransaction(() -> {
            deleteKey(key);
            jdbc.update("""
                    with blob as (insert into blobs (key, size, time_ms) values (?, ?, ?) returning id)
                    insert into blob_chunks (blob_id, first_byte, bytes) select id, 0, ? from blob""", key, blob.size(), blob.time().toEpochMilli(), bytes);
            return blob;
        });
    }

    private static byte[] nextChunk(InputStream content, long size, long maxBytes) throws IOException {
        long room = maxBytes - size;
        byte[] chunk = content.readNBytes(room < CHUNK_BYTES ? (int) room + 1 : CHUNK_BYTES);
        if (chunk.length > room) {
            throw new TooLargeException(maxBytes);
        }
        return chunk;
    }

    private long newDraft() {
        return Objects.requireNonNull(
                jdbc.queryForObject("insert into blobs (size, time_ms) values (0, 0) returning id", Long.class));
    }

    private void append(long draft, long at, byte[] chunk) throws IOException {
        run(() -> requireDraft(jdbc.update(APPEND, chunk.length, draft, at, at, chunk)));
    }

    private Blob publish(long draft, Blob blob) {
        deleteKey(blob.key());
        requireDraft(jdbc.update(
                "update blobs set key = ?, time_ms = ? where id = ? and size = ?",
                blob.key(),
                blob.time().toEpochMilli(),
                draft,
                blob.size()));
        return blob;
    }

    private static int requireDraft(int rows) {
        if (rows == 0) {
            throw new StoreException("a chunk of the blob was lost while it was being written");
        }
        return rows;
    }

    /** Deletes a draft, unless it has a key: a commit whose answer was lost may have succeeded. */
    private void discard(long draft, Exception cause) {
        try {
            jdbc.update("delete from blobs where id = ? and key is null", draft);
        } catch (RuntimeException e) {
            cause.addSuppressed(e);
        }
    }

    private void deleteKey(String key) {
        lock(key);
        jdbc.update("delete from blobs where key = ?", key);
    }

    /** Serializes the writers of one key, even while it has no row to lock. */
    private void lock(String key) {
        jdbc.queryForList("select pg_advisory_xact_lock(?)", (long) key.hashCode());
    }

    private <T> Optional<T> find(String key, RowMapper<T> mapper) throws IOException {
        BlobStore.checkKey(key);
        return run(() -> jdbc.query("select * from blobs where key = ?", mapper, key).stream()
                .findFirst());
    }

    private <T> T inTransaction(Supplier<T> work) throws IOException {
        return run(() -> Objects.requireNonNull(transactions.execute(status -> work.get())));
    }

    /** Turns a failure into an IOException whose cause is the 503 or 507 for an HTTP caller. */
    private static <T> T run(Supplier<T> work) throws IOException {
        try {
            return work.get();
        } catch (NestedRuntimeException | StoreException e) {
            String why = String.valueOf(e.getCause() == null ? e : e.getCause());
            LOG.warn("Cannot use the blobs in PostgreSQL: {}", why);
            boolean full = NestedExceptionUtils.getMostSpecificCause(e) instanceof SQLException cause
                    && DISK_FULL.equals(cause.getSQLState());
            throw new IOException(
                    why,
                    full
                            ? ProblemException.noRoom("the database's disk is full; try again when it has room")
                            : ProblemException.unavailable("the store of files and logs does not answer; try again"));
        }
    }

    /** Reads a blob's chunks by its id, so it never reads those of a blob that replaces it. */
    private final class Chunks extends InputStream {
        private final String key;
        private final long id;
        private final long size;
        private long position;
        private ByteBuffer chunk = ByteBuffer.allocate(0);

        Chunks(String key, long id, long size, long position) {
            this.key = key;
            this.id = id;
            this.size = size;
            this.position = position;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] into, int at, int length) throws IOException {
            if (length == 0) {
                return 0;
            }
            if (position >= size) {
                return -1;
            }
            if (!chunk.hasRemaining()) {
                chunk = fetch();
            }
            int count = Math.min(length, chunk.remaining());
            chunk.get(into, at, count);
            position += count;
            return count;
        }

        /** The rest of the chunk that has the byte at the position. */
        private ByteBuffer fetch() throws IOException {
            RowMapper<ByteBuffer> rest =
                    (row, number) -> ByteBuffer.wrap(row.getBytes(2)).position((int) (position - row.getLong(1)));
            return run(() -> jdbc.query(CHUNK_AT, rest, id, position, position)).stream()
                    .findFirst()
                    .orElseThrow(
                            () -> new NoSuchFileException(key, null, "it was replaced or deleted while being read"));
        }
    }
}
