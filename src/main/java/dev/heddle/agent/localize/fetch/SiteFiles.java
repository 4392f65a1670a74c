package dev.heddle.agent.localize.fetch;

import dev.heddle.api.ResourceTimestamp;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The file systems of a Hadoop site, read inside the agent's own process. Thread-safe. */
public interface SiteFiles extends AutoCloseable {
    Set<String> SCHEMES = Set.of("hdfs", "viewfs");

    /**
     * @param timestamp what the source must still have
     * @param mustBePublic refuses a source that not everyone may read, since all users will share the copy
     */
    void fetch(
            FileSource source,
            HadoopUser reader,
            @Nullable ResourceTimestamp timestamp,
            boolean mustBePublic,
            DownloadTarget target)
            throws IOException;

    @Override
    void close();
}
