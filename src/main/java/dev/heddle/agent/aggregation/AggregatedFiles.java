package dev.heddle.agent.aggregation;

import dev.heddle.agent.localize.fetch.HadoopUser;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The site's folder of aggregated logs, in the site's format. Thread-safe. */
public interface AggregatedFiles {

    /**
     * @param acls who else may read the file through the history server
     * @param rolling adds a file to this node's earlier ones; otherwise the node has one, which is replaced
     */
    record NodeFile(AppId app, HadoopUser owner, Map<String, String> acls, boolean rolling) {}

    interface Source {
        /** Makes the folder, with a copy of the container's logs that nobody else can change. */
        void copy(ContainerId container, Path folder) throws IOException;
    }

    /** It needs one container's room in {@code scratch}. */
    void write(NodeFile file, List<ContainerId> containers, Source source, Path scratch) throws IOException;
}
