package dev.heddle.agent;

import com.sun.management.OperatingSystemMXBean;
import dev.heddle.api.Resources;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;

/** Works out the node's resources, its GPU ids and the variables for YARN's containers, from the options and the machine. */
public final class NodeCapacity {
    private static final int MAX_GPUS = 1024;

    /** The variables that locate Hadoop on this machine. YARN's NodeManager passes on the same by default. */
    private static final List<String> HADOOP_VARIABLES = List.of(
            "HADOOP_HOME",
            "HADOOP_CONF_DIR",
            "HADOOP_COMMON_HOME",
            "HADOOP_HDFS_HOME",
            "HADOOP_YARN_HOME",
            "HADOOP_MAPRED_HOME",
            "CLASSPATH_PREPEND_DISTCACHE");

    private NodeCapacity() {}

    static Map<String, String> yarnEnv(AgentOptions options) {
        Map<String, String> variables = new HashMap<>(System.getenv());
        variables.keySet().retainAll(HADOOP_VARIABLES);
        variables.replaceAll(options.isolation().env()::getOrDefault);
        variables.putAll(options.yarnEnv());
        return Map.copyOf(variables);
    }

    /** Inside a container, the JVM reports that container's limits. */
    public static Resources ofThisMachine() {
        long memoryBytes =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        return Resources.of(memoryBytes >> 20, Runtime.getRuntime().availableProcessors());
    }

    static Resources size(AgentOptions options) {
        Resources detected = options.resources().amounts().containsKey(Resources.MEMORY_MB)
                ? Resources.of(0, Runtime.getRuntime().availableProcessors())
                : ofThisMachine();
        return options.resources()
                .over(detected.with(Resources.GPU, options.gpus().size()));
    }

    /** A count of GPUs without ids means the devices from 0 on. */
    static List<String> gpus(AgentOptions options, Resources size) {
        long count = size.amount(Resources.GPU);
        List<String> named = options.gpus();
        if (named.isEmpty()) {
            return LongStream.range(0, Math.min(count, MAX_GPUS))
                    .mapToObj(Long::toString)
                    .toList();
        }
        if (Set.copyOf(named).size() < named.size()) {
            throw new AgentStartException("--gpus is " + String.join(",", named) + "; name each device once");
        }
        if (count > named.size()) {
            throw new AgentStartException(
                    "the node offers " + count + " gpu, but --gpus names " + named.size() + "; leave out the count");
        }
        return named;
    }
}
