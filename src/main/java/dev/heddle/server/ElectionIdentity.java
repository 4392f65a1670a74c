package dev.heddle.server;

import dev.heddle.store.lease.Lease;
import java.io.IOException;
import java.net.InetAddress;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import org.jspecify.annotations.Nullable;

/** Builds the identity with which this server runs for leader among the servers that share its database. */
final class ElectionIdentity {
    private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");

    private ElectionIdentity() {}

    /** {@code local} is the URL on which the server listens. */
    static Lease.Candidate of(HeddleProperties properties, BindAddress binding, URI local, ServerDataDir dataDir) {
        String given = properties.advertiseUrl();
        String url = given == null ? defaultUrl(binding, local) : given.replaceFirst("/+$", "");
        return new Lease.Candidate(url, seat(dataDir, url), properties.leaderExpiry());
    }

    static void checkUrl(String text) {
        if (!isServerUrl(text)) {
            throw new IllegalArgumentException("--advertise-url must be a URL like http://host:8088, with a host"
                    + " that clients can reach, and no user or query");
        }
    }

    private static boolean isServerUrl(String text) {
        try {
            // To a URI, a name with an underscore is no host.
            URL url = new URI(text).toURL();
            return text.matches("https?://[!-~&&[^@?#]]+")
                    && !url.getHost().isEmpty()
                    && !url.getHost().matches("0\\.0\\.0\\.0|\\[::]")
                    && url.getPort() <= 65_535;
        } catch (URISyntaxException | MalformedURLException | IllegalArgumentException e) {
            return false;
        }
    }

    private static String defaultUrl(BindAddress binding, URI local) {
        String host = binding.address().isAnyLocalAddress() ? machineName() : binding.name();
        return BindAddress.url(local.getScheme().equals("https"), host, local.getPort());
    }

    private static String machineName() {
        try {
            return InetAddress.getLocalHost().getCanonicalHostName();
        } catch (UnknownHostException e) {
            throw new StartupException(
                    "this machine's name does not resolve; say where clients reach it with --advertise-url", e);
        }
    }

    /**
     * Identifies this server's lock file, by boot id and inode. An earlier leader with the same value has lost that
     * lock and must be dead, so its lease can be taken at once. A copied data directory gets another value.
     */
    private static @Nullable String seat(ServerDataDir dataDir, String url) {
        try {
            Object file = Files.readAttributes(
                            dataDir.path().resolve(ServerDataDir.LOCK_FILE), BasicFileAttributes.class)
                    .fileKey();
            return file == null ? null : Files.readString(BOOT_ID).strip() + " " + file + " " + url;
        } catch (IOException notLinux) {
            return null;
        }
    }
}
