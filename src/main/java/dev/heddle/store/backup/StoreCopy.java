package dev.heddle.store.backup;

import dev.heddle.store.blob.BlobStore;
import dev.heddle.store.blob.PostgresBlobStore;
import dev.heddle.store.database.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;

/** Streams the tables of an embedded store, and its blobs, into empty tables in PostgreSQL, and counts what arrived. */
final class StoreCopy {
    private static final int ROWS_PER_BATCH = 1000;
    private static final long BYTES_PER_BATCH = 1 << 20;

    private final JdbcTemplate from;
    private final JdbcTemplate to;
    private long rows;
    private long blobs;
    private long blobBytes;

    /** Each template has a single connection. */
    StoreCopy(JdbcTemplate from, JdbcTemplate to) {
        this.from = from;
        this.to = to;
    }

    void copyTables() {
        // H2 would otherwise read a whole table before it returns the first row.
        from.execute("set lazy_query_execution true");
        // A STORE_COPY is what H2 leaves if it is killed while it adds a column.
        for (String table : from.queryForList("""
                select lower(table_name) from information_schema.tables
                 where table_schema = current_schema and table_name <> 'flyway_schema_history'
                   and table_name not like 'STORE_COPY_%'""", String.class)) {
            Batch batch = new Batch(Objects.requireNonNull(table));
            from.query("select * from " + table, batch);
            batch.send();
            String count = "select count(*) from " + table;
            long expected = number(from, count);
            require(expected, count, "rows of " + table);
            rows += expected;
        }
    }

    void copyBlobs(BlobStore source) throws IOException {
        source.forEach("", blob -> {
            try (InputStream content =
                    source.open(blob.key(), 0).orElseThrow(() -> new NoSuchFileException(blob.key()))) {
                PostgresBlobStore.copyIn(to, blob, content);
            }
            blobs++;
            blobBytes += blob.size();
        });
        require(blobs, "select count(*) from blobs", "blobs");
        require(blobBytes, "select coalesce(sum(octet_length(bytes)), 0) from blob_chunks", "bytes of blobs");
    }

    String summary() {
        return rows + " rows, and " + blobs + " uploads, outputs and logs of " + blobBytes + " bytes";
    }

    private void require(long expected, String query, String what) {
        long found = number(to, query);
        if (found != expected) {
            throw new StoreException(
                    "PostgreSQL has " + found + " " + what + " in place of " + expected + "; nothing was moved");
        }
    }

    private static long number(JdbcTemplate database, String query) {
        return Objects.requireNonNull(database.queryForObject(query, Long.class));
    }

    /** The rows of one table that have been read and not yet sent. */
    private final class Batch implements RowCallbackHandler {
        private final String table;
        private final List<Object[]> values = new ArrayList<>();
        private String insert = "";
        private long bytes;

        Batch(String table) {
            this.table = table;
        }

        @Override
        public void processRow(ResultSet row) throws SQLException {
            ResultSetMetaData columns = row.getMetaData();
            if (insert.isEmpty()) {
                insert = insertOf(columns);
            }
            Object[] fields = new Object[columns.getColumnCount()];
            for (int i = 0; i < fields.length; i++) {
                fields[i] = row.getObject(i + 1);
                if (fields[i] instanceof String text) {
                    bytes += text.length();
                } else if (fields[i] instanceof byte[] body) {
                    bytes += body.length;
                }
            }
            values.add(fields);
            if (values.size() >= ROWS_PER_BATCH || bytes >= BYTES_PER_BATCH) {
                send();
            }
        }

        void send() {
            if (!values.isEmpty()) {
                to.batchUpdate(insert, values);
            }
            values.clear();
            bytes = 0;
        }

        private String insertOf(ResultSetMetaData columns) throws SQLException {
            StringJoiner names = new StringJoiner(", ");
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                names.add(columns.getColumnName(i));
            }
            String marks = String.join(", ", Collections.nCopies(columns.getColumnCount(), "?"));
            return "insert into " + table + " (" + names + ") values (" + marks + ")";
        }
    }
}
