package dev.heddle.peer;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/**
 * The accounts that a process without authentication trusts: its own, root, and those that the operator names. The
 * kernel tells who owns the other end of a connection within this machine. Safe for any thread.
 */
public final class TrustedAccounts {
    private static final long ROOT = 0;
    private static final long NO_UID = -1;
    private static final String EVERY_UID = "0 0 4294967295";
    private static final int READS_FOR_A_MISSING_ROW = 4;
    private static final long MAX_PAUSE_NANOS = 100_000_000;

    private final SocketTable sockets;
    private final Set<Long> uids = new HashSet<>(Set.of(ROOT));

    /** In a user namespace, every account from outside it shows as this one. */
    private final long unmapped;

    private TrustedAccounts(Path proc) throws IOException {
        sockets = new SocketTable(proc.resolve("self/net"));
        Path uidMap = proc.resolve("self/uid_map");
        boolean allMapped = !Files.exists(uidMap)
                || firstLine(uidMap, "").replaceAll(" +", " ").equals(EVERY_UID);
        unmapped = allMapped ? NO_UID : Long.parseLong(firstLine(proc.resolve("sys/kernel/overflowuid"), ""));
        long own = Long.parseLong(firstLine(proc.resolve("self/status"), "Uid:").split("\t", -1)[2]);
        if (own == unmapped) {
            throw new IOException("in this user namespace, other accounts look like this process's own");
        }
        uids.add(own);
    }

    /**
     * @param others further accounts, by name or uid
     * @throws IllegalArgumentException if one of them does not exist, or this system does not tell who owns a socket
     */
    public static TrustedAccounts with(List<String> others) {
        return with(others, Path.of("/proc"));
    }

    static TrustedAccounts with(List<String> others, Path proc) {
        try {
            TrustedAccounts trusted = new TrustedAccounts(proc);
            others.forEach(account -> trusted.uids.add(uidOf(account)));
            return trusted;
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "this system does not tell which account a connection comes from, which takes Linux's /proc ("
                            + e.getMessage() + "), so any account could run commands; use --auth and tokens, or accept"
                            + " that with --insecure",
                    e);
        }
    }

    /** Who has connected from {@code remote}. The answer holds for this connection alone: the port may be used again. */
    public Peer caller(InetSocketAddress local, InetSocketAddress remote) throws IOException {
        for (int reads = 0; reads < READS_FOR_A_MISSING_ROW; reads++) {
            SocketTable.Row row = sockets.find(remote, local);
            if (row != null) {
                return ownerOf(row);
            }
        }
        return Peer.UNKNOWN;
    }

    /**
     * Who has accepted the socket's connection; unknown if the kernel forwards it elsewhere, as for a container's
     * published port. Throws if nobody accepts it in time, or the socket is closed first.
     */
    public Peer acceptor(Socket socket, Duration patience) throws IOException {
        InetSocketAddress local = (InetSocketAddress) socket.getLocalSocketAddress();
        InetSocketAddress remote = (InetSocketAddress) socket.getRemoteSocketAddress();
        long beganNanos = System.nanoTime();
        int misses = 0;
        for (long pauseNanos = 1_000_000; ; pauseNanos = Math.min(2 * pauseNanos, MAX_PAUSE_NANOS)) {
            SocketTable.Row row = sockets.find(remote, local);
            if (row != null && row.held()) {
                return ownerOf(row);
            }
            misses = row == null ? misses + 1 : 0;
            if (misses > READS_FOR_A_MISSING_ROW && !socket.isClosed()) {
                return Peer.UNKNOWN;
            }
            if (socket.isClosed()
                    || Thread.currentThread().isInterrupted()
                    || System.nanoTime() - beganNanos > patience.toNanos()) {
                throw new IOException("no process on this machine has accepted the connection");
            }
            LockSupport.parkNanos(pauseNanos);
        }
    }

    private Peer ownerOf(SocketTable.Row row) {
        return row.held() && row.uid() != unmapped
                ? new Peer(OptionalLong.of(row.uid()), uids.contains(row.uid()))
                : Peer.UNKNOWN;
    }

    private static long uidOf(String account) {
        if (account.matches("\\d{1,10}")) {
            return Long.parseLong(account);
        }
        try {
            // Java gives a principal's uid only as its hash code.
            return Integer.toUnsignedLong(FileSystems.getDefault()
                    .getUserPrincipalLookupService()
                    .lookupPrincipalByName(account)
                    .hashCode());
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "--allow-account names \"" + account
                            + "\", but this machine has no such account; give a name or a uid",
                    e);
        }
    }

    private static String firstLine(Path file, String prefix) throws IOException {
        return Files.readAllLines(file, StandardCharsets.ISO_8859_1).stream()
                .filter(line -> line.startsWith(prefix))
                .findFirst()
                .orElse("")
                .strip();
    }
}
