package dev.heddle.peer;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Remembers the account that first answered at each loopback port, as ssh remembers hosts. A folder has a file for each
 * port, with the uids that may get a token there. Safe for any thread.
 */
public final class KnownServers {
    private final Path folder;

    /** What could not be written, since an account without a writable home must still reach its server. */
    private final Map<Integer, String> unrecorded = new HashMap<>();

    public KnownServers(Path folder) {
        this.folder = folder;
    }

    /** Throws unless a token may go to this peer. One whose account cannot be told passes only at an unknown port. */
    public synchronized void check(int port, Peer peer) throws IOException {
        Path file = folder.resolve(String.valueOf(port)).toAbsolutePath();
        String known = Files.exists(file) ? Files.readString(file).strip() : "";
        if (known.isEmpty()) {
            known = unrecorded.getOrDefault(port, "");
        }
        String uid = peer.uid().isPresent() ? String.valueOf(peer.uid().getAsLong()) : "";
        List<String> uids = List.of(known.split("\\s+"));
        if (known.isEmpty() && !uid.isEmpty()) {
            record(port, file, uid);
        } else if (!peer.admitted() && !uids.contains(uid)) {
            throw new IOException("no token was sent, because port " + port + " belonged to uid "
                    + String.join(" or ", uids) + ", and now "
                    + (uid.isEmpty() ? "its account cannot be told" : "belongs to uid " + uid)
                    + ". Another account may have taken it while the server is down. If that is the server, "
                    + (uid.isEmpty() ? "delete " : "add the line " + uid + " to ") + file);
        }
    }

    private void record(int port, Path file, String uid) {
        try {
            Files.createDirectories(folder);
            Files.writeString(file, uid + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            unrecorded.put(port, uid);
        }
    }
}
