package dev.heddle.server.logs;

import static dev.heddle.server.settings.SettingChecks.positive;

import dev.heddle.api.Sizes;
import java.time.Duration;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The settings under {@code heddle.logs.}, for containers' logs. */
public record LogSettings(
        @DefaultValue("7d") Duration retention,
        @DefaultValue("100Gi") String maxTotalSize,
        @DefaultValue("256") int maxReaders) {
    public LogSettings {
        positive("heddle.logs.retention", retention.toMillis());
        positive("heddle.logs.max-total-size", Sizes.parseBytes(maxTotalSize));
        positive("heddle.logs.max-readers", maxReaders);
    }

    public long maxTotalBytes() {
        return Sizes.parseBytes(maxTotalSize);
    }
}
