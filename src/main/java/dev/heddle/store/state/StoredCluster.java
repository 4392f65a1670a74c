package dev.heddle.store.state;

import dev.heddle.manager.state.ClusterRecord;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Sql;
import dev.heddle.store.format.StoredJson;
import dev.heddle.store.format.UnreadableRowException;
import dev.heddle.token.Signer;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/** Reads the one row of the table {@code cluster}, without which a server could issue an id twice. */
public final class StoredCluster {
    private static final String NAME = "the row of the table cluster";

    private StoredCluster() {}

    /** Null in a new store. */
    static @Nullable ClusterRecord read(Database database) {
        return database.findFirst(Sql.of("select body from cluster"), (row, number) -> row.getString(1))
                .map(body -> StoredJson.read(body, ClusterRecord.class, NAME, any -> {}))
                .orElse(null);
    }

    /** As {@link #read}, but also throws if the row is missing from a used store, or does not fit the applications. */
    public static @Nullable ClusterRecord readChecked(Database database) {
        // Read first, since a leader may be raising both.
        int used = lastNumberUsed(database);
        ClusterRecord cluster = read(database);
        if (cluster == null) {
            if (used > 0) {
                throw new UnreadableRowException(NAME + " is missing");
            }
            return null;
        }
        try {
            check(cluster, used);
        } catch (RuntimeException e) {
            throw new UnreadableRowException(NAME, e);
        }
        return cluster;
    }

    /** The highest number of an application that is stored or has expired. */
    public static int lastNumberUsed(Database database) {
        return Collections.max(database.numbers(Sql.of("select coalesce(max(app_number), 0) from submissions"
                + " union all select coalesce(max(last_number), 0) from expired")));
    }

    private static void check(ClusterRecord cluster, int used) {
        if (cluster.id() <= 0 || cluster.keys() == null || cluster.keys().size() < 2) {
            throw new IllegalArgumentException("its id or a key is missing");
        }
        if (cluster.lastAppNumber() < used) {
            throw new IllegalArgumentException(
                    "it has counted " + cluster.lastAppNumber() + " applications, but the number " + used + " is used");
        }
        cluster.keys().forEach(Signer::new);
    }
}
