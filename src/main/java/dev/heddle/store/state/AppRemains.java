package dev.heddle.store.state;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Sql;
import dev.heddle.store.format.AppListing;
import dev.heddle.store.format.StoredJson;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Optional;

/** Reads what the tables still say about an application with a damaged row. */
public final class AppRemains {
    private AppRemains() {}

    /** Its own row if that can be read, and otherwise a stand-in from its listing. Empty if it is not listed. */
    public static Optional<AppRecord> read(Database database, int number, String cause) {
        Sql query = Sql.of("select l.*, a.body from app_listing l left join apps a on a.app_number = l.app_number")
                .append(" where l.app_number = ?", number);
        return database.findFirst(query, (row, index) -> read(row, cause));
    }

    private static AppRecord read(ResultSet row, String cause) throws SQLException {
        Optional<AppRecord> own = StoredJson.ifReadable(String.valueOf(row.getString("body")), AppRecord.class);
        return own.isPresent() ? own.get() : listing(row).standIn(cause);
    }

    private static AppListing listing(ResultSet row) throws SQLException {
        Long finishedAtMs = row.getObject("finished_at_ms", Long.class);
        return new AppListing(
                new AppId(row.getLong("cluster_id"), row.getInt("app_number")),
                row.getBoolean("live"),
                Application.State.valueOf(row.getString("state")),
                row.getString("user_name"),
                row.getString("queue"),
                row.getString("lower_name"),
                row.getString("lower_type"),
                Instant.ofEpochMilli(row.getLong("submitted_at_ms")),
                finishedAtMs == null ? null : Instant.ofEpochMilli(finishedAtMs));
    }
}
