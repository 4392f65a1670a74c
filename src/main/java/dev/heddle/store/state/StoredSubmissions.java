package dev.heddle.store.state;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Footprint;
import dev.heddle.api.Launch;
import dev.heddle.api.LaunchLimits;
import dev.heddle.api.MasterSpec;
import dev.heddle.api.StoredValues;
import dev.heddle.manager.runtime.ManagerSettings;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Sql;
import dev.heddle.store.format.StoredJson;
import dev.heddle.store.format.UnreadableRowException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the live applications' submissions for one recovery, the large ones one at a time. They all fit in memory,
 * unless the heap has shrunk or an older version accepted them. Those that do not fit are loaded without their
 * launches, so that the server still starts and they can be killed. The stored rows are not changed.
 */
final class StoredSubmissions {
    private static final Logger LOG = LoggerFactory.getLogger(StoredSubmissions.class);
    private static final int SMALL_CHARS = 8 << 10;
    private static final Launch LEFT_OUT = LaunchLimits.failing(
            "the server started with too little memory to load this launch; run the application again");

    private final Database database;
    private long bytesLeft;

    /** Allows half as much again as the manager's budget, so whatever was accepted with the same heap is read whole. */
    StoredSubmissions(Database database, long heapBytes) {
        this.database = database;
        this.bytesLeft = ManagerSettings.appMemoryOf(heapBytes) * 3 / 2;
    }

    /** A read that meets a damaged row uses none of the heap's allowance, since the others will be read again. */
    Map<Integer, SubmissionRecord> read(List<Integer> numbers) {
        long before = bytesLeft;
        try {
            return readAll(numbers);
        } catch (UnreadableRowException e) {
            bytesLeft = before;
            throw e;
        }
    }

    private Map<Integer, SubmissionRecord> readAll(List<Integer> numbers) {
        Map<Integer, SubmissionRecord> found = new HashMap<>();
        List<Integer> large = new ArrayList<>();
        database.forEachLargeRow(
                Sql.of("select app_number, case when char_length(body) <= " + SMALL_CHARS + " then body end")
                        .append(" from submissions where true")
                        .andIn("app_number", numbers),
                2,
                row -> {
                    String body = row.getString(2);
                    if (body == null) {
                        large.add(row.getInt(1));
                    } else {
                        SubmissionRecord small = StoredJson.read(body, SubmissionRecord.class);
                        bytesLeft -= Footprint.of(small.spec());
                        found.put(row.getInt(1), small);
                    }
                });
        for (int number : large.stream().sorted().toList()) {
            Sql query = Sql.of("select body from submissions where app_number = ?", number);
            database.forEachLargeRow(
                    query,
                    1,
                    row -> found.put(number, fitted(StoredJson.read(row.getString(1), SubmissionRecord.class))));
        }
        return found;
    }

    private SubmissionRecord fitted(SubmissionRecord stored) {
        AppSpec spec = stored.spec();
        if (Footprint.of(spec) > bytesLeft) {
            LOG.warn(
                    "The heap has no room for the spec of {}, so its containers that have not started will fail."
                            + " Kill it, or start the server with a larger heap",
                    stored.id());
            spec = StoredValues.withoutLimits(() -> withoutLaunches(stored.spec()));
        }
        bytesLeft -= Footprint.of(spec);
        return new SubmissionRecord(
                stored.id(),
                stored.user(),
                stored.groups(),
                spec,
                stored.idempotencyKey(),
                stored.digest(),
                stored.rerunOf(),
                stored.provenance());
    }

    private static AppSpec withoutLaunches(AppSpec spec) {
        AppSpec.Builder less = spec.toBuilder()
                .tasks(spec.tasks().stream()
                        .map(group -> group.toBuilder().launch(LEFT_OUT).build())
                        .toList());
        MasterSpec master = spec.master();
        if (master != null) {
            less.master(MasterSpec.of(LEFT_OUT, master.size(), master.labels()));
        }
        return less.build();
    }
}
