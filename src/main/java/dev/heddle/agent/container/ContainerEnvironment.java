package dev.heddle.agent.container;

import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.journal.NodeContainerRecord;
import dev.heddle.agent.process.ProcessSpec;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Env;
import dev.heddle.api.Launch;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Builds a container's environment. A launch may override the defaults, but not its ids and folders. */
final class ContainerEnvironment {
    /** The server puts these in a launch's {@code env}, over which a secret of the same name would win. */
    private static final List<String> FROM_SERVER = List.of(
            Env.TASK_NAME, Env.TASK_INDEX, Env.TASK_COUNT, Env.TASK_TRY, Env.PEERS, Env.GANG_PORT, Env.ATTEMPT_ID);

    private ContainerEnvironment() {}

    static ProcessSpec specFor(NodeDescription node, NodeContainerRecord container, ContainerDirs dirs, Launch launch) {
        Map<String, String> fixed = fixed(node, container, dirs, launch);
        Map<String, String> secrets = new LinkedHashMap<>(launch.secrets());
        secrets.keySet().removeAll(fixed.keySet());

        Map<String, String> env = defaults(node, dirs, dirs);
        env.putAll(launch.env());
        env.remove(Env.CWD);
        env.putAll(fixed);
        env.keySet().removeAll(secrets.keySet());
        return new ProcessSpec(container.info(), dirs, launch.command(), env, secrets, false);
    }

    /** {@code named} has the same folders as {@code dirs}, under the paths that the container is shown. */
    static Map<String, String> defaults(NodeDescription node, ContainerDirs dirs, ContainerDirs named) {
        Map<String, String> env = new LinkedHashMap<>();
        env.put("TMPDIR", TmpLinks.shortTmp(dirs).orElse(named.tmp()).toString());
        env.put(Env.SERVER, node.servers().stream().map(URI::toString).collect(Collectors.joining(",")));
        if (node.caFile() != null) {
            env.put(Env.CA_FILE, node.caFile().toString());
        }
        return env;
    }

    static Map<String, String> fixed(
            NodeDescription node, NodeContainerRecord container, ContainerDirs dirs, Launch launch) {
        ContainerId id = container.info().id();
        Map<String, String> fixed = new LinkedHashMap<>();
        for (String name : FROM_SERVER) {
            fixed.compute(name, (same, none) -> launch.env().get(name));
        }
        fixed.put(Env.APP_ID, id.app().toString());
        fixed.put(Env.CONTAINER_ID, id.toString());
        fixed.put(Env.NODE_ID, node.id().toString());
        fixed.put(Env.LOG_DIR, dirs.logs().toString());
        fixed.put(Env.APP_DIR, dirs.app().toString());
        if (launch.cwd() != null) {
            fixed.put(Env.CWD, launch.cwd());
            fixed.put(Env.WORK_DIR, dirs.work().toString());
        }
        if (launch.credentials() != null) {
            fixed.put(Env.CREDENTIALS_FILE, dirs.credentials().toString());
        }
        // An empty list hides the devices from containers that asked for none.
        if (!node.gpus().isEmpty()) {
            fixed.put(Env.GPUS, node.gpuAccess().visibleDevices(container.gpus()));
            fixed.put(Env.GPU_IDS, String.join(",", container.gpus()));
        }
        return fixed;
    }
}
