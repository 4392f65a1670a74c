package dev.heddle.e2e;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A tmpfs at {@code disk} in a sandbox. It is mounted in the namespace of one process, and goes when that does. */
final class CappedDisk {
    private final Sandbox sandbox;
    private final long keeper;

    CappedDisk(Sandbox sandbox, int mib) {
        this(sandbox, "size=" + mib + "m");
    }

    CappedDisk(Sandbox sandbox, int mib, int inodes) {
        this(sandbox, "size=" + mib + "m,nr_inodes=" + inodes);
    }

    private CappedDisk(Sandbox sandbox, String limits) {
        this.sandbox = sandbox;
        String mount = "mkdir -p disk && mount -t tmpfs -o " + limits + ",mode=700 tmpfs disk";
        assumeTrue(
                sandbox.start(List.of("sh", "-c", "unshare -Urm sh -c '" + mount + "'"))
                                .awaitExit()
                                .exitCode()
                        == 0,
                "this account cannot mount a tmpfs in a namespace of its own");
        Program keeping =
                sandbox.start(List.of("unshare", "-Urm", "sh", "-c", mount + " && echo ready && exec sleep 900"));
        keeping.awaitOutput("ready");
        keeper = keeping.pid();
    }

    /** Starts a server whose data directory is {@code server} on this disk. */
    Program startServer() {
        List<String> command =
                new ArrayList<>(List.of("nsenter", "-t" + keeper, "-U", "-m", "-w", "--preserve-credentials"));
        command.addAll(Project.heddle("server", "--port=0", "--data-dir=disk/server"));
        return sandbox.start(command);
    }

    Path path(String name) {
        return Path.of("/proc/" + keeper + "/cwd/disk", name);
    }

    int freeInodes() {
        return Integer.parseInt(sandbox.start(List.of("stat", "-f", "-c%d", path("").toString()))
                .awaitExit()
                .output()
                .strip());
    }

    void useUpInodes() {
        sandbox.start(List.of("sh", "-c", "n=0; while touch " + path("ballast") + "$n; do n=$((n+1)); done"))
                .awaitExit();
    }

    /** Writes a file that takes all the room. */
    void fillWith(String name) {
        sandbox.start(List.of("dd", "if=/dev/zero", "of=" + path(name), "bs=4096"))
                .awaitExit();
    }
}
