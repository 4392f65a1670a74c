package dev.heddle.hadoop.rm;

import dev.heddle.json.Documents;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** Reads the site's files as a ResourceManager would, and makes them the settings of Hadoop's classes in this process. */
final class SiteSettings {
    private SiteSettings() {}

    /** @throws IllegalArgumentException if they are wrong */
    static YarnConfiguration load() {
        YarnConfiguration conf = new YarnConfiguration();
        // A call may be as large as the body of a request.
        conf.setInt(CommonConfigurationKeys.IPC_MAXIMUM_DATA_LENGTH, Documents.MAX_BYTES);
        try {
            // Hadoop reads the resource types once, through the class loader of whichever thread needs them first.
            var unused = ResourceUtils.getResourceTypes();
        } catch (YarnRuntimeException e) {
            throw new IllegalArgumentException("the site's resource types are refused: " + e.getMessage(), e);
        }
        return conf;
    }
}
