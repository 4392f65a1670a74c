package dev.heddle.agent.process;

import dev.heddle.agent.posix.KernelFiles;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells one boot of the machine from another. */
public final class Boot {
    /** The kernel's boot id. Null if the system has none. */
    public static final @Nullable String ID = Optional.of(KernelFiles.read(Path.of("/proc/sys/kernel/random/boot_id")))
            .filter(id -> !id.isEmpty())
            .orElse(null);

    private Boot() {}
}
