package dev.heddle.agent.account;

import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.thread.TimerThread;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Protects the agent's token, TLS key and data directory from containers that run as other users. */
public final class AgentFiles implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AgentFiles.class);
    private static final int PERMISSIONS = 07777;
    private static final int OTHERS = 07;
    private static final int GROUP_AND_OTHERS = 077;
    private static final int OTHERS_WRITE = 02;
    private static final int STICKY = 01000;
    private static final long LOOK_EVERY_MS = 1000;

    private final AgentDataDir dataDir;
    private final List<Path> secrets;
    private final TimerThread timer = new TimerThread("file-modes");
    private String lastFailure = "";

    /** {@code secrets} are its token and its TLS key. */
    public AgentFiles(AgentDataDir dataDir, List<Path> secrets) {
        this.dataDir = dataDir;
        this.secrets = List.copyOf(secrets);
    }

    AgentDataDir dataDir() {
        return dataDir;
    }

    /** Tightens modes: a token written with {@code >} is world-readable, and a Kubernetes emptyDir world-writable. */
    void protect() throws IOException {
        protectSecrets();
        for (Path folder : foldersAbove()) {
            if ((modeOf(folder) & OTHERS_WRITE) != 0) {
                change(folder, modeOf(folder) | STICKY, "replace what is in");
            }
        }
        timer.repeat(LOOK_EVERY_MS, LOOK_EVERY_MS, this::protectRenewedSecrets);
    }

    @Override
    public void close() {
        timer.close();
    }

    /** The uids that can read or replace these files, whatever their modes. */
    Set<Integer> owners() throws IOException {
        Set<Path> paths = foldersAbove();
        paths.add(dataDir.root());
        paths.addAll(secretFiles());
        Set<Integer> uids = new HashSet<>();
        for (Path path : paths) {
            uids.add((Integer) Files.getAttribute(path, "unix:uid"));
        }
        return uids;
    }

    /** A world-readable secret also loses its group's access, since at many sites every user is in that group. */
    private void protectSecrets() throws IOException {
        for (Path secret : secretFiles()) {
            int mode = modeOf(secret);
            if ((mode & OTHERS) != 0) {
                change(secret, mode & ~GROUP_AND_OTHERS, "read");
            }
        }
    }

    private void protectRenewedSecrets() {
        try {
            protectSecrets();
            lastFailure = "";
        } catch (IOException | IllegalArgumentException e) {
            String failure = SafeFiles.describe(e);
            if (!failure.equals(lastFailure)) {
                LOG.error("Cannot protect a secret of the agent: {}", failure);
            }
            lastFailure = failure;
        }
    }

    /** A token may also have come through a pipe. */
    private List<Path> secretFiles() {
        return secrets.stream().filter(Files::isRegularFile).toList();
    }

    private Set<Path> foldersAbove() {
        Set<Path> folders = new HashSet<>(PathPermissions.above(dataDir.root()));
        dataDir.localDirs().all().forEach(disk -> folders.addAll(PathPermissions.above(disk)));
        return folders;
    }

    private static int modeOf(Path path) throws IOException {
        return (Integer) Files.getAttribute(path, "unix:mode") & PERMISSIONS;
    }

    private static void change(Path path, int mode, String danger) throws IOException {
        if (mode == modeOf(path)) {
            return;
        }
        String octal = Integer.toOctalString(mode);
        try {
            Files.setAttribute(path, "unix:mode", mode);
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "containers could " + danger + " " + path + "; give it mode " + octal + ", which the agent cannot ("
                            + SafeFiles.describe(e) + ")",
                    e);
        }
        LOG.warn("Gave {} mode {}, since containers could {} it", path, octal, danger);
    }
}
