package dev.heddle.agent.auxiliary;

import java.util.List;
import java.util.Map;

/**
 * The auxiliary services of Hadoop's kind that a YARN site names.
 *
 * @param classes by the name of a service
 * @param classPath what a NodeManager's would be
 * @param account whom they run as where containers do not run as the agent
 */
public record SiteServiceOptions(
        Map<String, String> classes, List<String> classPath, List<String> javaOptions, String account) {
    public static final SiteServiceOptions NONE = new SiteServiceOptions(Map.of(), List.of(), List.of(), "");

    public SiteServiceOptions {
        classes = Map.copyOf(classes);
        classPath = List.copyOf(classPath);
        javaOptions = List.copyOf(javaOptions);
    }
}
