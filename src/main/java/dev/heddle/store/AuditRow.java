package dev.heddle.store;

import dev.heddle.json.Json;
import dev.heddle.manager.state.AuditRecord;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The entity of the audit log. */
@Entity
@Table(name = "audit")
@SuppressWarnings("NullAway.Init") // JPA demands a constructor without arguments, which leaves the fields unset.
final class AuditRow {
    private static final int MAX_CHARS = 100_000;

    @Id
    long entryNumber;

    long atMs;

    @Nullable
    Long refusalNumber;

    @Column(length = MAX_CHARS)
    String userName;

    @Column(length = MAX_CHARS)
    String action;

    @Column(length = MAX_CHARS)
    @Nullable
    String target;

    @Column(length = MAX_CHARS)
    String body;

    AuditRow() {}

    AuditRow(AuditRecord record) {
        entryNumber = record.number();
        atMs = record.entry().at().toEpochMilli();
        refusalNumber = record.refusalNumber();
        userName = record.entry().user();
        action = record.entry().action();
        target = record.entry().target();
        body = Json.text(record.entry());
    }

    static void dropOldRefusals(Connection connection, List<AuditRecord> written) throws SQLException {
        OptionalLong newest = written.stream()
                .map(AuditRecord::refusalNumber)
                .filter(Objects::nonNull)
                .mapToLong(Long::longValue)
                .max();
        if (newest.isPresent()) {
            try (PreparedStatement delete =
                    connection.prepareStatement("delete from audit where refusal_number between 1 and ?")) {
                delete.setLong(1, newest.getAsLong() - AuditRecord.KEPT_REFUSALS);
                delete.executeUpdate();
            }
        }
    }
}
