package dev.heddle.server.files;

import dev.heddle.api.AppId;
import dev.heddle.api.Launch;
import dev.heddle.api.NodeId;
import dev.heddle.api.Upload;
import dev.heddle.server.space.BlobOwners;
import dev.heddle.server.space.Quota;
import dev.heddle.store.blob.BlobStore;
import dev.heddle.store.blob.BlobStore.Blob;
import dev.heddle.store.history.HistoryReader;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/**
 * Tracks which uploads live applications and schedules use. Specs and asks are read from the store. The server never sees a launch
 * that a master sends to an agent, so a marker blob records each upload that a node has fetched for one, and each
 * that a master has declared for a node.
 */
final class UploadsInUse {
    private static final String MARKERS = "upload-uses/";

    private final BlobStore blobs;
    private final HistoryReader history;
    private final InstantSource clock;

    /** Digests that count as in use until the given time, since an earlier scan may miss their spec or marker. */
    private final Map<String, Instant> justNamed = new ConcurrentHashMap<>();

    /** So that each spec is read once. */
    private Map<AppId, List<String>> inSpecs = Map.of();

    UploadsInUse(BlobStore blobs, HistoryReader history, InstantSource clock) {
        this.blobs = blobs;
        this.history = history;
        this.clock = clock;
    }

    void inSubmission(String sha256) {
        named(sha256, clock.instant().plus(OutputsInUse.SUBMITTING));
    }

    void inLaunchOf(AppId app, String sha256, Quota quota) throws IOException {
        String marker = MARKERS + app + "/" + sha256;
        if (blobs.stat(marker).isEmpty()) {
            mark(marker, sha256, quota, new BlobOwners(history).of(app));
        }
    }

    void declare(AppId app, NodeId node, String sha256, Quota quota, String owner) throws IOException {
        if (!isDeclared(app, node, sha256)) {
            mark(declaration(app, node, sha256), sha256, quota, owner);
        }
    }

    boolean isDeclared(AppId app, NodeId node, String sha256) throws IOException {
        return blobs.stat(declaration(app, node, sha256)).isPresent();
    }

    private static String declaration(AppId app, NodeId node, String sha256) {
        return MARKERS + app + "/" + sha256 + "/" + BlobStore.keyPart(node.toString());
    }

    /** A master can cause many markers, so each must fit in its owner's share of the quota. */
    private void mark(String marker, String sha256, Quota quota, String owner) throws IOException {
        try (Quota.Claim claim = quota.claim(owner, marker, 0, UploadStore.EVICTING_SHARE)) {
            blobs.put(marker, InputStream.nullInputStream(), 0);
            claim.keep();
            named(sha256, clock.instant());
        }
    }

    /**
     * Returns a test for digests in use. It deletes the markers of ended applications, and reports the others. Not
     * thread-safe.
     */
    Predicate<String> scan(BiConsumer<AppId, Blob> kept) throws IOException {
        Instant began = clock.instant();
        justNamed.values().removeIf(began::isAfter);
        Set<String> digests = new HashSet<>();
        Map<AppId, List<String>> specs = new HashMap<>();
        // Schedules come first, since one may submit an application and be deleted during the scan.
        history.inventory()
                .forEachScheduleMentioning(Upload.SCHEME, each -> digests.addAll(UploadStore.digestsIn(each.spec())));
        for (AppId app : history.inventory().liveAppsMentioning(Upload.SCHEME)) {
            List<String> named = inSpecs.containsKey(app) ? inSpecs.get(app) : inSpecOf(app);
            specs.put(app, named);
            digests.addAll(named);
        }
        inSpecs = specs;
        digests.addAll(inAsks());

        // List the markers before the live applications, so that one with a marker that is not live has ended.
        Set<AppId> ended = new HashSet<>();
        blobs.deleteIf(MARKERS, marker -> false, marker -> ended.add(appOf(marker)));
        if (!ended.isEmpty()) {
            history.inventory().liveApps().forEach(ended::remove);
        }
        blobs.deleteIf(MARKERS, marker -> ended.contains(appOf(marker)), marker -> {
            digests.add(marker.key().split("/", -1)[2]);
            kept.accept(appOf(marker), marker);
        });
        return sha256 -> digests.contains(sha256) || justNamed.containsKey(sha256);
    }

    private static AppId appOf(Blob marker) {
        return AppId.parse(marker.key().split("/", -1)[1]);
    }

    private List<String> inSpecOf(AppId app) {
        return OutputsInUse.ifReadable(history, app)
                .map(found -> UploadStore.digestsIn(found.spec()))
                .orElse(List.of());
    }

    /** Asks are not validated as specs are, so an ask protects only the uploads that its own user owns. */
    private Set<String> inAsks() throws IOException {
        Map<AppId, Set<String>> named = new HashMap<>();
        history.inventory().forEachAskMentioning(Upload.SCHEME, stored -> {
            Launch launch = stored.launch();
            if (launch != null) {
                launch.files().stream()
                        .flatMap(file -> Upload.digestIn(file.source()).stream())
                        .forEach(named.computeIfAbsent(stored.attempt().app(), first -> new HashSet<>())::add);
            }
        });
        BlobOwners owners = new BlobOwners(history);
        Set<String> owned = new HashSet<>();
        for (Map.Entry<AppId, Set<String>> app : named.entrySet()) {
            for (String sha256 : app.getValue()) {
                if (blobs.stat(UploadStore.ownerKey(owners.of(app.getKey()), sha256))
                        .isPresent()) {
                    owned.add(sha256);
                }
            }
        }
        return owned;
    }

    private void named(String sha256, Instant until) {
        justNamed.merge(sha256, until, (one, other) -> one.isAfter(other) ? one : other);
    }
}
