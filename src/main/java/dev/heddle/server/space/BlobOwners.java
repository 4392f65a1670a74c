package dev.heddle.server.space;

import dev.heddle.api.AppId;
import dev.heddle.store.blob.BlobStore;
import dev.heddle.store.history.HistoryReader;
import java.util.HashMap;
import java.util.Map;

/**
 * Finds the owner that an application's blobs count against. An owner is a digest of the user's name, so that it fits
 * in a key. It caches what it reads, so use one instance for one operation on one thread.
 */
public final class BlobOwners {
    /** The owner of blobs that belong to no stored application or user. */
    public static final String NOBODY = "nobody";

    private static final int APPS_PER_QUERY = 64;

    private final HistoryReader history;
    private final Map<Integer, String[]> runs = new HashMap<>();
    private final Map<String, String> byUser = new HashMap<>();

    public BlobOwners(HistoryReader history) {
        this.history = history;
    }

    public static String of(String user) {
        return BlobStore.keyPart(user);
    }

    public String of(AppId app) {
        String owner = runs.computeIfAbsent(app.number() / APPS_PER_QUERY, this::read)[app.number() % APPS_PER_QUERY];
        return owner == null ? NOBODY : owner;
    }

    private String[] read(int run) {
        String[] owners = new String[APPS_PER_QUERY];
        int first = run * APPS_PER_QUERY;
        history.inventory()
                .usersBetween(first, first + APPS_PER_QUERY - 1)
                .forEach((number, user) -> owners[number - first] = byUser.computeIfAbsent(user, BlobOwners::of));
        return owners;
    }
}
