package dev.heddle.server.logs;

import dev.heddle.api.Sizes;
import java.time.Duration;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The settings under {@code heddle.logs.}, for containers' logs. */
public record LogSettings(
        @DefaultValue("7d") Duration retention,
        @DefaultValue("100Gi") String maxTotalSize,
        @DefaultValue("256") int maxReaders) {
    public LogSettings {
        positive("retention", retention.toMillis());
        positive("max-total-size", Sizes.parseBytes(maxTotalSize));
        positive("max-readers", maxReaders);
    }

    public long maxTotalBytes() {
        return Sizes.parseBytes(maxTotalSize);
    }

    private static void positive(String name, long value) {
        if (value <= 0) {
            throw new IllegalArgumentException("heddle.logs." + name + " must be more than 0");
        }
    }
}
