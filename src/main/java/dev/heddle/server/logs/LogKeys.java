package dev.heddle.server.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.NodeId;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;

/**
 * The blob keys of collected logs. No index is needed to find a batch: it is in the folder for its node and its range
 * of application numbers, and its key names its first and last container.
 */
final class LogKeys {
    static final String BATCHES = "logs/batches/";
    static final String PARTS = "logs/parts/";

    /** Holds the time of the newest log of any user that 0.1.0 deleted for lack of room. */
    static final String EVICTED = "logs/crowded-out";

    /** With more, a folder is slow to list; with fewer, each small application needs a blob of its own. */
    private static final int APPS_PER_FOLDER = 64;

    private LogKeys() {}

    static String folder(NodeId node, ContainerId id) {
        return rangeFolder(id.app()) + UUID.nameUUIDFromBytes(node.toString().getBytes(UTF_8)) + "/";
    }

    /** The parent of all nodes' folders for the range of applications that includes this one. */
    static String rangeFolder(AppId app) {
        return BATCHES + app.cluster() + "-" + app.number() / APPS_PER_FOLDER + "/";
    }

    /** The same batch, sent again, gets the same key. */
    static String batch(String folder, ContainerId first, ContainerId last, byte[] index, String owner) {
        return folder + first + "=" + last + "=" + UUID.nameUUIDFromBytes(index) + "@" + owner;
    }

    /** The owner of a batch. Batches written by 0.1.0 name none, and may hold the logs of several users. */
    static Optional<String> owner(String batch) {
        int at = batch.indexOf('@');
        return at < 0 ? Optional.empty() : Optional.of(batch.substring(at + 1));
    }

    static String folderOf(String batch) {
        return batch.substring(0, batch.lastIndexOf('/') + 1);
    }

    /** The key of the blob that holds the time of the owner's newest evicted log. */
    static String evicted(String owner) {
        return EVICTED + "/" + owner;
    }

    static AppId appOfPart(String part) {
        return AppId.parse(part.substring(PARTS.length(), part.indexOf('/', PARTS.length())));
    }

    static boolean mayHold(String batch, ContainerId id) {
        List<ContainerId> ends = ends(batch);
        return !ends.isEmpty() && ends.get(0).compareTo(id) <= 0 && ends.get(1).compareTo(id) >= 0;
    }

    /** A batch's first and last container; none for a key that is no batch's. */
    static List<ContainerId> ends(String batch) {
        String[] words = batch.substring(batch.lastIndexOf('/') + 1).split("=", -1);
        return words.length == 3 ? List.of(ContainerId.parse(words[0]), ContainerId.parse(words[1])) : List.of();
    }

    static String parts(AppId app) {
        return PARTS + app + "/";
    }

    static String part(ContainerId id, int log, long number) {
        return parts(id.app()) + id + "/" + log + "-" + number;
    }

    /** The folder for the pieces of one log that were copied while its container ran. */
    static String running(ContainerId id, int log) {
        return running(id) + log + "/";
    }

    static String running(ContainerId id) {
        return parts(id.app()) + id + "/running/";
    }

    static String runningPiece(ContainerId id, int log, long number) {
        return running(id, log) + String.format(Locale.ROOT, "%010d", number);
    }

    /** The key of a compressed part says what it expands to, so that a batch is checked without reading its parts. */
    static String deflatedPart(ContainerId id, int log, long number, long inflatedSize) {
        return part(id, log, number) + ".z" + inflatedSize;
    }
}
