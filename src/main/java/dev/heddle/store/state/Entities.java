package dev.heddle.store.state;

import dev.heddle.api.AppId;
import dev.heddle.manager.state.AskRecord;
import dev.heddle.manager.state.ClusterRecord;
import dev.heddle.manager.state.SettingRecord;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Sql;
import dev.heddle.store.format.AppListing;
import dev.heddle.store.format.RowKey;
import dev.heddle.store.format.StoredJson;
import jakarta.persistence.Column;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.Table;
import jakarta.persistence.ValidationMode;
import java.util.Locale;
import org.hibernate.SessionFactory;
import org.hibernate.boot.model.naming.PhysicalNamingStrategySnakeCaseImpl;
import org.hibernate.cfg.AvailableSettings;
import org.hibernate.jpa.HibernatePersistenceConfiguration;
import org.jspecify.annotations.Nullable;

/** The entities of the tables that Hibernate writes. They are final, which spares Hibernate making proxies at each start. */
@SuppressWarnings("NullAway.Init") // JPA demands constructors without arguments, which leave the fields unset.
public final class Entities {
    /** Every string column must declare this length, or an upsert silently cuts its value at 255 characters. */
    static final int MAX_CHARS = 1_000_000_000;

    private Entities() {}

    public static SessionFactory sessionFactory(Database database) {
        HibernatePersistenceConfiguration unit = new HibernatePersistenceConfiguration("heddle");
        if (database.embedded()) {
            unit.property(AvailableSettings.DIALECT, new EmbeddedDialect());
        }
        return unit.managedClasses(
                        ClusterRow.class,
                        SettingRow.class,
                        NodeRow.class,
                        SubmissionRow.class,
                        AppRow.class,
                        ListingRow.class,
                        TagRow.class,
                        AttemptRow.class,
                        AskRow.class,
                        AskCountRow.class,
                        LogRow.class,
                        BlockEntities.BlockRow.class,
                        BlockEntities.DiagnosticsRow.class,
                        EventRow.class,
                        AuditRow.class)
                .xmlMappings(false)
                .validationMode(ValidationMode.NONE)
                .property(AvailableSettings.JAKARTA_NON_JTA_DATASOURCE, database.dataSource())
                .property(AvailableSettings.PHYSICAL_NAMING_STRATEGY, new PhysicalNamingStrategySnakeCaseImpl())
                .createEntityManagerFactory();
    }

    /** A row that holds a whole record as JSON. Its other columns are only for keys and searches. */
    @MappedSuperclass
    abstract static class JsonRow {
        @Column(length = MAX_CHARS)
        String body;
    }

    @Entity
    @Table(name = "cluster")
    static final class ClusterRow extends JsonRow {
        @Id
        int id;

        ClusterRow() {}

        ClusterRow(ClusterRecord record) {
            id = 1;
            body = StoredJson.of(record);
        }
    }

    @Entity
    @Table(name = "settings")
    static final class SettingRow extends JsonRow {
        @Id
        @Column(length = MAX_CHARS)
        String name;

        SettingRow() {}

        SettingRow(SettingRecord record) {
            name = record.name();
            body = StoredJson.of(record);
        }
    }

    @Entity
    @Table(name = "nodes")
    static final class NodeRow extends JsonRow {
        @Id
        @Column(length = MAX_CHARS)
        String id;

        NodeRow() {}

        NodeRow(RowKey key, String json) {
            id = key.name();
            body = json;
        }
    }

    @Entity
    @Table(name = "submissions")
    static final class SubmissionRow extends JsonRow {
        @Id
        int appNumber;

        @Column(length = MAX_CHARS)
        String userName;

        @Column(length = MAX_CHARS)
        @Nullable
        String idempotencyKey;

        SubmissionRow() {}

        SubmissionRow(SubmissionRecord record) {
            appNumber = record.id().number();
            userName = Sql.storable(record.user());
            idempotencyKey = record.idempotencyKey() == null ? null : Sql.storable(record.idempotencyKey());
            body = StoredJson.of(record);
        }
    }

    @Entity
    @Table(name = "apps")
    static final class AppRow extends JsonRow {
        @Id
        int appNumber;

        AppRow() {}

        AppRow(RowKey key, String json) {
            appNumber = key.app();
            body = json;
        }
    }

    @Entity
    @Table(name = "app_listing")
    static final class ListingRow {
        @Id
        int appNumber;

        long clusterId;
        boolean live;

        @Column(length = MAX_CHARS)
        String state;

        @Column(length = MAX_CHARS)
        String userName;

        @Column(length = MAX_CHARS)
        String queue;

        @Column(length = MAX_CHARS)
        String lowerName;

        @Column(length = MAX_CHARS)
        String lowerType;

        long submittedAtMs;

        @Nullable
        Long finishedAtMs;

        ListingRow() {}

        ListingRow(AppListing app) {
            appNumber = app.id().number();
            clusterId = app.id().cluster();
            live = app.live();
            state = app.state().name();
            userName = Sql.storable(app.user());
            queue = Sql.indexable(app.queue());
            lowerName = Sql.storable(app.name().toLowerCase(Locale.ROOT));
            lowerType = Sql.storable(app.type().toLowerCase(Locale.ROOT));
            submittedAtMs = app.submittedAt().toEpochMilli();
            finishedAtMs = app.finishedAt() == null ? null : app.finishedAt().toEpochMilli();
        }
    }

    @Entity
    @Table(name = "app_tags")
    static final class TagRow {
        @Embeddable
        record TagKey(
                int appNumber, @Column(length = MAX_CHARS) String tag) {}

        @EmbeddedId
        TagKey key;

        TagRow() {}

        TagRow(AppId app, String tag) {
            key = new TagKey(app.number(), tag);
        }
    }

    @Entity
    @Table(name = "attempts")
    static final class AttemptRow extends JsonRow {
        @Embeddable
        record AttemptKey(int appNumber, int attemptNumber) {}

        @EmbeddedId
        AttemptKey key;

        AttemptRow() {}

        AttemptRow(RowKey row, String json) {
            key = new AttemptKey(row.app(), row.attempt());
            body = json;
        }
    }

    @Entity
    @Table(name = "asks")
    static final class AskRow extends JsonRow {
        @Embeddable
        record AskKey(
                int appNumber,
                int attemptNumber,
                @Column(length = MAX_CHARS) String askId) {}

        @EmbeddedId
        AskKey key;

        AskRow() {}

        AskRow(AskRecord record) {
            key = new AskKey(record.attempt().app().number(), record.attempt().number(), record.id());
            body = StoredJson.of(record);
        }
    }

    @Entity
    @Table(name = "ask_counts")
    static final class AskCountRow extends JsonRow {
        @EmbeddedId
        AskRow.AskKey key;

        AskCountRow() {}

        AskCountRow(RowKey row, String json) {
            key = new AskRow.AskKey(row.app(), row.attempt(), row.name());
            body = json;
        }
    }

    @Entity
    @Table(name = "commit_log")
    static final class LogRow {
        @Id
        long sequenceNumber;

        @Column(length = MAX_CHARS)
        byte[] body;

        LogRow() {}

        LogRow(long sequenceNumber, byte[] body) {
            this.sequenceNumber = sequenceNumber;
            this.body = body;
        }
    }

    @Entity
    @Table(name = "events")
    static final class EventRow extends JsonRow {
        @Embeddable
        record EventKey(int appNumber, int eventNumber) {}

        @EmbeddedId
        EventKey key;

        EventRow() {}

        EventRow(RowKey row, String json) {
            key = new EventKey(row.app(), (int) row.number());
            body = json;
        }
    }
}
