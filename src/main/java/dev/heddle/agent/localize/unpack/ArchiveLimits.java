package dev.heddle.agent.localize.unpack;

import dev.heddle.api.Sizes;
import java.io.IOException;

/** How large one file or unpacked archive may be. */
public record ArchiveLimits(long bytes, int entries) {
    public void checkBytes(long total) throws IOException {
        if (total > bytes) {
            throw new IOException("it is larger than this node's whole cache of " + Sizes.formatMb(bytes >> 20)
                    + "; make it smaller, or start the agent with a larger --cache-size");
        }
    }

    public void checkEntries(long total) throws IOException {
        if (total > entries) {
            throw new IOException("it has more than " + entries + " entries; split it");
        }
    }
}
