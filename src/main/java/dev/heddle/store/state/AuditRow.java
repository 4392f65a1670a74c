package dev.heddle.store.state;

import dev.heddle.manager.state.AuditRecord;
import dev.heddle.store.database.Sql;
import dev.heddle.store.format.StoredJson;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import org.jspecify.annotations.Nullable;

/** The entity of the audit log. */
@Entity
@Table(name = "audit")
@SuppressWarnings("NullAway.Init") // JPA demands a constructor without arguments, which leaves the fields unset.
final class AuditRow extends Entities.JsonRow {

    @Id
    long entryNumber;

    long atMs;

    @Nullable
    Long refusalNumber;

    @Column(length = Entities.MAX_CHARS)
    String userName;

    @Column(length = Entities.MAX_CHARS)
    String action;

    @Column(length = Entities.MAX_CHARS)
    @Nullable
    String target;

    AuditRow() {}

    AuditRow(AuditRecord record) {
        entryNumber = record.number();
        atMs = record.entry().at().toEpochMilli();
        refusalNumber = record.refusalNumber();
        userName = Sql.indexable(record.entry().user());
        action = record.entry().action();
        target = record.entry().target() == null
                ? null
                : Sql.indexable(record.entry().target());
        body = StoredJson.of(record.entry());
    }
}
