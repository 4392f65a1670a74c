package dev.heddle.server.files;

import dev.heddle.api.FileLimits;
import dev.heddle.api.Sizes;
import java.time.Duration;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The settings under {@code heddle.files.}, which docs/settings.md explains. */
public record FileSettings(
        @DefaultValue("2Gi") String maxUploadSize,
        @DefaultValue("1Gi") String maxOutputSize,
        @DefaultValue("10000") int maxOutputFiles,
        @DefaultValue("30d") Duration retention,
        @DefaultValue("100Gi") String maxTotalSize,
        @DefaultValue("128") int maxTransfers) {
    public FileSettings {
        positive("max-upload-size", Sizes.parseBytes(maxUploadSize));
        positive("max-output-size", Sizes.parseBytes(maxOutputSize));
        positive("max-output-files", maxOutputFiles);
        positive("retention", retention.toMillis());
        positive("max-total-size", Sizes.parseBytes(maxTotalSize));
        positive("max-transfers", maxTransfers);
    }

    public FileLimits limits() {
        return new FileLimits(Sizes.parseBytes(maxUploadSize), Sizes.parseBytes(maxOutputSize), maxOutputFiles);
    }

    long maxTotalBytes() {
        return Sizes.parseBytes(maxTotalSize);
    }

    private static void positive(String name, long value) {
        if (value <= 0) {
            throw new IllegalArgumentException("heddle.files." + name + " must be more than 0");
        }
    }
}
