package dev.heddle.store.history;

import dev.heddle.api.AppId;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.manager.state.UnreadableApp;
import dev.heddle.store.database.Sql;
import dev.heddle.store.format.StoredJson;
import dev.heddle.store.format.UnreadableRowException;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Reads applications' submissions, which can take many megabytes.
 *
 * @param lastPaged the last one that {@link #forPaging} has read. A submission never changes
 */
record SubmissionRows(
        AppRows apps, int maxChars, AtomicReference<SoftReference<@Nullable SubmissionRecord>> lastPaged) {
    Optional<SubmissionRecord> of(AppId id) {
        return DamagedRows.naming(id, () -> read(Sql.of(" from submissions where app_number = ?", id.number())))
                .filter(record -> record.id().equals(id));
    }

    Optional<SubmissionRecord> forPaging(AppId id) {
        SubmissionRecord last = Objects.requireNonNull(lastPaged.get()).get();
        if (last != null && last.id().equals(id) && apps.has(id)) {
            return Optional.of(last);
        }
        Optional<SubmissionRecord> found = of(id);
        found.filter(record -> record.spec().tasks().stream().anyMatch(group -> group.params() != null))
                .ifPresent(record -> lastPaged.set(new SoftReference<>(record)));
        return found;
    }

    Optional<SubmissionRecord> byKey(String user, String idempotencyKey) {
        Sql from = Sql.of(" from submissions where idempotency_key = ? and user_name = ?", idempotencyKey, user);
        try {
            return read(from);
        } catch (UnreadableRowException e) {
            Sql listed =
                    Sql.of("select cluster_id, app_number from app_listing where app_number in (select app_number");
            List<AppId> ids = apps.database().appIds(listed.append(from).append(")"));
            throw ids.isEmpty() ? e : UnreadableApp.problem(ids.get(0), UnreadableApp.describe(e));
        }
    }

    private Optional<SubmissionRecord> read(Sql from) {
        List<String> bodies = new ArrayList<>();
        Sql query = Sql.of("select case when char_length(body) <= " + maxChars + " then body end")
                .append(from);
        apps.database().forEachLargeRow(query, 1, row -> {
            String body = row.getString(1);
            if (body == null) {
                throw new HistoryReader.LargeSpecException();
            }
            bodies.add(body);
        });
        // A commit's submission is in its table a moment before the rest of the application is in the backlog.
        return bodies.stream()
                .findFirst()
                .map(body -> StoredJson.read(body, SubmissionRecord.class))
                .filter(record -> apps.has(record.id()));
    }
}
