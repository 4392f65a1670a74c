package dev.heddle.api;

import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The time of modification and the size that YARN records for a local resource. A launch has them as its version. */
@Internal
public record ResourceTimestamp(long modifiedMs, long size) {
    private static final Pattern VERSION = Pattern.compile("(-?\\d{1,18})-(-?\\d{1,18})");

    public static Optional<ResourceTimestamp> in(@Nullable String version) {
        Matcher parts = VERSION.matcher(version == null ? "" : version);
        return parts.matches()
                ? Optional.of(new ResourceTimestamp(Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2))))
                : Optional.empty();
    }

    public String version() {
        return modifiedMs + "-" + size;
    }

    /** As in YARN, only the time counts. The words "changed on src filesystem" are those that users search for. */
    public void require(long foundMs) throws IOException {
        if (foundMs != modifiedMs) {
            throw new IOException("it changed on src filesystem: the launch expects a time of modification of "
                    + Instant.ofEpochMilli(modifiedMs) + ", and it has " + Instant.ofEpochMilli(foundMs)
                    + "; submit again, and leave an application's files alone while it runs");
        }
    }
}
