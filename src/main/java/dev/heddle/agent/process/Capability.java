package dev.heddle.agent.process;

import dev.heddle.agent.posix.KernelFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The Linux capabilities that an agent uses. In a pod or a systemd unit, root may lack some. */
public enum Capability {
    CHOWN(0),
    DAC_OVERRIDE(1),
    FOWNER(3),
    KILL(5),
    SETGID(6),
    SETUID(7),
    SYS_PTRACE(19);

    private static final String STATUS = KernelFiles.read(Path.of("/proc/self/status"));

    private final int bit;

    Capability(int bit) {
        this.bit = bit;
    }

    public static void requireThoseToSwitchUsers() {
        List<Capability> missing = Stream.of(CHOWN, DAC_OVERRIDE, FOWNER, KILL, SETGID, SETUID)
                .filter(capability -> !capability.isHeld())
                .toList();
        if (!missing.isEmpty()) {
            throw new IllegalArgumentException(
                    "running containers as other users needs Linux and the capabilities " + missing);
        }
    }

    public boolean isHeld() {
        return KernelFiles.hasBit(STATUS, "CapEff", bit);
    }
}
